#include "tests/support/sandbox.h"

#include "core/base/user_folders.h"
#include "core/machine/run_flow.h"

#include <QProcess>

#include <fstream>

namespace kp::test {

Sandbox::Sandbox() : m_path(fs::canonical(m_folder.path().toStdString())) {}

fs::path Sandbox::write(const fs::path& relative, std::string_view contents) const {
    fs::path path = m_path / relative;
    fs::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << contents;
    return path;
}

std::string Sandbox::read(const fs::path& relative) const {
    return readFile(m_path / relative, UINT32_MAX);
}

Environment Sandbox::environment() const {
    Environment environment = Environment::detect();
    environment.cacheRoot = cacheRoot();
    environment.historyFile = m_path / ".data/kernelpad/history.sqlite";
    environment.lessonsFolder = m_path / ".data/kernelpad/lessons";
    environment.devicesFile = m_path / ".config/kernelpad/devices.toml";
    return environment;
}

ProcessOutcome Sandbox::run(const std::vector<std::string>& command, const std::vector<std::string>& variables) const {
    QStringList words{QString::fromStdString("KERNELPAD_CACHE_DIR=" + cacheRoot().string()),
                      QString::fromStdString("XDG_CONFIG_HOME=" + (m_path / ".config").string()),
                      QString::fromStdString("XDG_DATA_HOME=" + (m_path / ".data").string())};
    for (const auto* list : {&variables, &command}) {
        for (const std::string& word : *list)
            words << QString::fromStdString(word);
    }
    QProcess process;
    process.setWorkingDirectory(m_folder.path());
    process.setStandardInputFile(QProcess::nullDevice());
    process.start("env", words);
    constexpr int patienceMilliseconds = 200'000;
    const bool hasExited =
        process.waitForFinished(patienceMilliseconds) && process.exitStatus() == QProcess::NormalExit;
    return {hasExited ? process.exitCode() : -1, process.readAllStandardOutput().toStdString(),
            process.readAllStandardError().toStdString()};
}

ProcessOutcome Sandbox::kpad(std::vector<std::string> arguments, const std::vector<std::string>& variables) const {
    arguments.insert(arguments.begin(), kpadPath());
    return run(arguments, variables);
}

const fs::path& sharedCacheRoot() {
    static const Sandbox own;
    // Set for the processes of the classes, which then find that of the program.
    ::setenv("KERNELPAD_TEST_CACHE", own.cacheRoot().c_str(), 0);
    static const fs::path root = std::getenv("KERNELPAD_TEST_CACHE");
    return root;
}

std::string sharedCacheVariable() {
    return "KERNELPAD_CACHE_DIR=" + sharedCacheRoot().string();
}

fs::path kpadPath() {
    return executablePath().parent_path() / "kpad";
}

std::string fakeDriverVariable() {
    return "LD_LIBRARY_PATH=" + (kpadPath().parent_path().parent_path() / "fake_driver").string();
}

fs::path repositoryFile(const fs::path& relative) {
    const fs::path built = KERNELPAD_SOURCE_DIR / relative;
    return fs::exists(built) ? built : fs::absolute(relative);
}

const std::string& whyNoGpu() {
    static const std::string problem = RunFlow(Environment::detect()).listDevices().problem;
    return problem;
}

} // namespace kp::test
