#pragma once

#include "core/base/files.h"
#include "core/worker/link.h"

namespace kp {

/// A machine that the user has named, and how to start a worker there.
struct RemoteDevice {
    std::string name;
    std::string sshHost;              ///< As ssh takes it: an alias, user@host or ssh://user@host:port.
    std::string program;              ///< The host's kpad, from its home folder; empty for the one on its PATH.
    std::vector<std::string> command; ///< In place of those two: any that starts `kpad worker`.
    unsigned waitSeconds = 3600;

    /// Throws Error, saying what is wrong.
    void validate() const;
    /// "ssh lab", or the command.
    std::string describe() const;
    /// Has the host's shell run the line.
    std::vector<std::string> sshCommand(const std::string& line) const;
    WorkerAddress address() const;

    bool operator==(const RemoteDevice&) const = default;
};

/// The user's own list. It is never part of a project, since each entry is a command.
class RemoteDevices {
public:
    /// A missing file is an empty list. Throws Error for one that cannot be read, which is then left alone.
    explicit RemoteDevices(fs::path file);

    const std::vector<RemoteDevice>& all() const { return m_devices; }
    /// Null where there is none. Case does not matter.
    const RemoteDevice* find(std::string_view name) const;
    const RemoteDevice& required(std::string_view name) const;

    /// These two write the file. One of the same name is replaced.
    void put(const RemoteDevice& device);
    void remove(std::string_view name);

private:
    void save() const;

    fs::path m_file;
    std::vector<RemoteDevice> m_devices;
};

/// As one word for a POSIX shell.
std::string shellWord(std::string_view text);
/// Splits at spaces outside quotes, and expands nothing. Throws Error for an open quote.
std::vector<std::string> splitCommand(std::string_view line);

} // namespace kp
