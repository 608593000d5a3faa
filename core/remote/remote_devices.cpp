#include "core/remote/remote_devices.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/project/toml_comments.h"
#include "core/project/toml_reading.h"
#include "core/project/toml_writing.h"

namespace kp {

namespace {

constexpr unsigned formatVersion = 1;
constexpr unsigned longestWaitSeconds = 7 * 24 * 3600;

bool isPlainWord(std::string_view text, std::string_view punctuation) {
    return !text.empty() && std::ranges::all_of(text, [&](char each) {
        return isIdentifierCharacter(each) || punctuation.find(each) != std::string_view::npos;
    });
}

} // namespace

std::string shellWord(std::string_view text) {
    return isPlainWord(text, "-./:@=+,") ? std::string(text) : fmt::format("'{}'", replaceAll(text, "'", R"('\'')"));
}

std::vector<std::string> splitCommand(std::string_view line) {
    std::vector<std::string> words;
    bool isInWord = false;
    char open = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char each = line[at];
        if (open == 0 && trim(line.substr(at, 1)).empty()) {
            isInWord = false;
            continue;
        }
        if (!std::exchange(isInWord, true))
            words.emplace_back();
        if (open == 0 && each == '\\' && at + 1 < line.size())
            words.back() += line[++at];
        else if (each == open || (open == 0 && (each == '\'' || each == '"')))
            open = open == 0 ? each : '\0';
        else
            words.back() += each;
    }
    if (open != 0)
        throw badInput("The command has a {} that is never closed.", open);
    return words;
}

void RemoteDevice::validate() const {
    const std::string lower = toLower(name);
    if (!isPlainWord(name, "-.") || name.starts_with('-') || lower == "auto" || lower == "cpu" || lower == "gpu")
        throw badInput("{} cannot name a device. Use letters, digits, '-', '_' and '.', and not auto, cpu or gpu.",
                       quote(name));
    if (sshHost.empty() == command.empty())
        throw badInput("{} needs either an SSH host or a command.", name);
    if (!sshHost.empty() && (!isPlainWord(sshHost, "-.@:/[]%") || sshHost.starts_with('-')))
        throw badInput("{} is no SSH host. Give an alias or user@host, and keep options in ~/.ssh/config.",
                       quote(sshHost));
    if (!command.empty() && !program.empty())
        throw badInput("The path of kpad is for an SSH host. A command names it itself.");
    if (waitSeconds == 0 || waitSeconds > longestWaitSeconds)
        throw badInput("The wait must be from 1 to {} seconds.", groupDigits(longestWaitSeconds));
}

std::string RemoteDevice::describe() const {
    std::vector<std::string> words;
    std::ranges::transform(command, std::back_inserter(words), shellWord);
    return sshHost.empty() ? join(words, " ") : "ssh " + sshHost;
}

std::vector<std::string> RemoteDevice::sshCommand(const std::string& line) const {
    // No terminal, none of the user's forwarded ports, and a dead link is noticed within a minute.
    return {"ssh",
            "-T",
            "-x",
            "-oClearAllForwardings=yes",
            "-oRemoteCommand=none",
            "-oConnectTimeout=30",
            "-oServerAliveInterval=15",
            "-oServerAliveCountMax=3",
            "--",
            sshHost,
            line};
}

WorkerAddress RemoteDevice::address() const {
    const std::string path =
        program.empty() ? "kpad" : (program.starts_with("~/") ? program.substr(1).insert(0, ".") : program);
    return {sshHost.empty() ? command : sshCommand(shellWord(path) + " worker"), name,
            std::chrono::seconds(waitSeconds)};
}

RemoteDevices::RemoteDevices(fs::path file) : m_file(std::move(file)) {
    if (!fs::exists(m_file))
        return;
    readVersionedToml(m_file, formatVersion, [&](TomlSection& top) {
        top.section("device", [&](TomlSection& devices) {
            for (const std::string& name : devices.keys()) {
                RemoteDevice& device = m_devices.emplace_back(RemoteDevice{name});
                devices.section(name, [&](TomlSection& entry) {
                    entry.read("ssh", device.sshHost);
                    entry.read("kpad", device.program);
                    entry.readList("command", device.command, std::identity());
                    entry.read("wait_seconds", device.waitSeconds);
                });
                concerning(m_file.string(), [&] { device.validate(); });
            }
        });
    });
}

const RemoteDevice* RemoteDevices::find(std::string_view name) const {
    const auto found =
        std::ranges::find(m_devices, toLower(name), [](const RemoteDevice& each) { return toLower(each.name); });
    return found != m_devices.end() ? &*found : nullptr;
}

const RemoteDevice& RemoteDevices::required(std::string_view name) const {
    if (const RemoteDevice* device = find(name))
        return *device;
    throw badInput("There is no remote device {}. 'kpad device list' shows those that there are.", quote(name));
}

void RemoteDevices::put(const RemoteDevice& device) {
    device.validate();
    if (const RemoteDevice* former = find(device.name))
        m_devices[static_cast<std::size_t>(former - m_devices.data())] = device;
    else
        m_devices.push_back(device);
    save();
}

void RemoteDevices::remove(std::string_view name) {
    std::erase(m_devices, RemoteDevice(required(name)));
    save();
}

void RemoteDevices::save() const {
    TomlWriter writer;
    writer.raw("format", std::to_string(formatVersion));
    for (const RemoteDevice& device : m_devices) {
        writer.startTable("device." + tomlKey(device.name));
        writer.text("ssh", device.sshHost);
        writer.text("kpad", device.program);
        writer.list("command", device.command, std::identity());
        writer.unlessDefault("wait_seconds", device.waitSeconds, RemoteDevice().waitSeconds);
    }
    fs::create_directories(m_file.parent_path());
    const std::string former = readFileIfPresent(m_file, limits::projectBytes).value_or("");
    writeFileAtomically(m_file, asBytes(keepingComments(writer.result(), former)));
}

} // namespace kp
