#pragma once

#include "core/worker/environment.h"

#include <QTemporaryDir>

namespace kp::test {

struct ProcessOutcome {
    int status = -1;
    std::string output;
    std::string errors;
};

/// A temporary folder with a cache of its own.
class Sandbox {
public:
    Sandbox();

    const fs::path& folder() const { return m_path; }
    fs::path cacheRoot() const { return m_path / "cache"; }

    /// Writes a file, and the folders above it, and gives its path.
    fs::path write(const fs::path& relative, std::string_view contents) const;
    std::string read(const fs::path& relative) const;

    /// This machine's toolkit and workers, with the sandbox's cache.
    Environment environment() const;

    /// Runs a program in the folder, with the sandbox's cache, and waits for it. `variables` are "NAME=VALUE".
    ProcessOutcome run(const std::vector<std::string>& command, const std::vector<std::string>& variables = {}) const;
    ProcessOutcome kpad(std::vector<std::string> arguments, const std::vector<std::string>& variables = {}) const;

private:
    QTemporaryDir m_folder;
    fs::path m_path;
};

/// A cache for all classes of a test program, in which the stand-in runtime is compiled only once.
const fs::path& sharedCacheRoot();
/// The same, for Sandbox::run().
std::string sharedCacheVariable();

fs::path kpadPath();

/// For Sandbox::run(): puts the fake driver in the place of any real one.
std::string fakeDriverVariable();

/// A file of the repository: where it was built, or under the working folder on another machine.
fs::path repositoryFile(const fs::path& relative);

/// Empty where there is a GPU.
const std::string& whyNoGpu();

} // namespace kp::test

#define KP_SKIP_WITHOUT_GPU()                                                                                          \
    if (!kp::test::whyNoGpu().empty())                                                                                 \
    QSKIP(("This test needs a GPU. " + kp::test::whyNoGpu()).c_str())
