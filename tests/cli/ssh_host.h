#pragma once

#include "tests/support/sandbox.h"

#include <QProcess>

namespace kp::test {

/// A real sshd on loopback, with keys, a banner and a home folder of its own in the sandbox. It is the alias "lab".
class SshHost {
public:
    /// Empty where one can be started.
    static std::string whyNone();

    explicit SshHost(const Sandbox& sandbox);
    SshHost(const SshHost&) = delete;
    SshHost& operator=(const SshHost&) = delete;
    ~SshHost() { stop(); }

    /// A PATH whose ssh reads the sandbox's configuration in place of the user's.
    std::string pathVariable() const;
    void stop();

private:
    fs::path m_folder;
    QProcess m_server;
};

} // namespace kp::test
