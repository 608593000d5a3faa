#include "tests/cli/ssh_host.h"

#include "core/base/user_folders.h"

#include <QTest>

#include <netinet/in.h>
#include <unistd.h>

namespace kp::test {

namespace {

constexpr const char* server = "/usr/sbin/sshd";

unsigned freePort() {
    const FileDescriptor probe(::socket(AF_INET, SOCK_STREAM, 0));
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (::bind(probe.get(), generic, size) != 0 || ::getsockname(probe.get(), generic, &size) != 0)
        throwErrno();
    return ntohs(address.sin_port);
}

} // namespace

std::string SshHost::whyNone() {
    return fs::exists(server) && fs::exists("/usr/bin/ssh") ? "" : "This test needs the package openssh-server.";
}

SshHost::SshHost(const Sandbox& sandbox) : m_folder(sandbox.folder() / "ssh") {
    const std::string folder = m_folder;
    const unsigned port = freePort();
    fs::create_directories(m_folder / "home");
    if (::geteuid() == 0) // Where sshd confines the part of itself that talks to strangers.
        fs::create_directories("/run/sshd");
    for (const char* key : {"host", "user"})
        sandbox.run({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", m_folder / key});
    sandbox.write("ssh/banner", "Authorised users only.\n");
    sandbox.write("ssh/login", fmt::format("cd '{0}/home'; export HOME='{0}/home' PATH=/nowhere:'{0}/tools'\nprintf "
                                           "'Welcome\\nNo mail. '\neval \"$SSH_ORIGINAL_COMMAND\"\n",
                                           folder));
    fs::create_directories(m_folder / "tools"); // So that a kpad which is installed on this machine is not found there.
    for (const char* tool : {"sh", "mkdir", "mktemp", "tar", "gzip", "rm", "mv", "readlink"})
        fs::create_symlink(fs::path("/bin") / tool, m_folder / "tools" / tool);
    sandbox.write("ssh/server", fmt::format("ListenAddress 127.0.0.1:{1}\nHostKey {0}/host\nAuthorizedKeysFile "
                                            "{0}/user.pub\nBanner {0}/banner\nPidFile none\n"
                                            "StrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication "
                                            "no\nForceCommand /bin/sh {0}/login\n",
                                            folder, port));
    sandbox.write("ssh/known", fmt::format("[127.0.0.1]:{} {}", port, sandbox.read("ssh/host.pub")));
    sandbox.write("ssh/client",
                  fmt::format("Host lab\nHostName 127.0.0.1\nPort {1}\nIdentityFile {0}/user\nIdentitiesOnly "
                              "yes\nUserKnownHostsFile {0}/known\nBatchMode yes\n",
                              folder, port));
    fs::permissions(
        sandbox.write("ssh/bin/ssh", fmt::format("#!/bin/sh\nexec /usr/bin/ssh -F '{}/client' \"$@\"\n", folder)),
        fs::perms::owner_all);
    m_server.start(server, {"-D", "-e", "-f", QString::fromStdString(folder + "/server")});
    QByteArray log;
    if (!QTest::qWaitFor([&] { return (log += m_server.readAllStandardError()).contains("listening"); }, 20'000))
        throw std::runtime_error("sshd did not start: " + log.toStdString());
}

std::string SshHost::pathVariable() const {
    return fmt::format("PATH={}/bin:{}", m_folder.string(), environmentVariable("PATH").value_or(""));
}

void SshHost::stop() {
    m_server.kill();
    m_server.waitForFinished();
}

} // namespace kp::test
