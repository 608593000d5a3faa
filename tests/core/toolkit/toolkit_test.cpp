#include "core/base/sha256.h"
#include "core/toolkit/build_id.h"
#include "core/toolkit/shared_library.h"
#include "core/toolkit/toolkit.h"
#include "tests/core/base/scoped_variable.h"
#include "tests/support/checks.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

namespace kp::test {
namespace {

/// Empty files with the names by which a toolkit is known.
fs::path fakeToolkit(const Sandbox& sandbox, const fs::path& root, CudaVersion version) {
    sandbox.write(root / "lib64" / fmt::format("libnvrtc.so.{}", version.major), "");
    sandbox.write(root / "lib64" / ("libnvrtc-builtins.so." + version.toString()), "");
    for (const char* header : {"include/cuda.h", "include/nvrtc.h", "extras/CUPTI/include/cupti_activity.h"})
        sandbox.write(root / header, "");
    return sandbox.folder() / root;
}

/// What packaging/dev.sh would say and fetch on a machine with this driver, these GPUs and this toolkit alone.
std::string setUpWith(const char* driver, const char* capabilities, CudaVersion installed) {
    const Sandbox sandbox;
    const fs::path query = sandbox.write(
        "bin/nvidia-smi",
        fmt::format("#!/bin/sh\ncase $1 in *driver*) echo {};; *) printf '%s\\n' {};; esac\n", driver, capabilities));
    fs::permissions(query, fs::perms::owner_all);
    constexpr const char* script = R"sh(set -euo pipefail
        for part in "$0"/*.sh; do source "$part"; done
        toolkit_candidates() { echo "$PWD/toolkit"; }
        install_wheels() { echo "fetches $1"; }
        provide_nvcc() { :; }
        PATH=$PWD/bin:$PATH provide_toolkit)sh";
    fakeToolkit(sandbox, "toolkit", installed);
    const auto outcome = sandbox.run({"bash", "-c", script, repositoryFile("packaging/dev")},
                                     {"KERNELPAD_CUDA=", "KERNELPAD_CUDA_VERSION="});
    return outcome.errors + outcome.output;
}

/// What it would say and fetch for the sake of nvcc, where the PATH is empty and the private folder is the only
/// toolkit.
std::string provideNvcc(const Sandbox& sandbox, const char* driver, const std::string& chosen = "") {
    constexpr const char* script = R"sh(set -euo pipefail
        for part in "$0"/*.sh; do source "$part"; done
        private_toolkit() { echo "$PWD/private"; }
        toolkit_candidates() { private_toolkit; }
        install_wheels() ( echo "fetches $1"; exit 1 )
        mkdir -p bin && ln -sf "$(command -v sort)" "$(command -v tail)" bin
        driver=$1 capability= PATH=$PWD/bin provide_nvcc
        echo "goes on")sh";
    const auto outcome = sandbox.run({"bash", "-c", script, repositoryFile("packaging/dev"), driver},
                                     {"KERNELPAD_CUDA=" + chosen, "KERNELPAD_CUDA_VERSION="});
    return outcome.errors + outcome.output;
}

} // namespace

/// A sandbox would give its commands a folder of their own.
std::string ownDataHome() {
    return "XDG_DATA_HOME=" + qgetenv("XDG_DATA_HOME").toStdString();
}

class ToolkitTest : public QObject {
    Q_OBJECT

private slots:
    void takesTheFirstThatIsRecentEnough() {
        const Sandbox sandbox;
        const fs::path recent = fakeToolkit(sandbox, "recent", {12, 10});
        fs::create_directory_symlink(recent, sandbox.folder() / "link");
        const std::vector candidates{sandbox.folder() / "absent", fakeToolkit(sandbox, "old", {12, 6}),
                                     sandbox.folder() / "link", fakeToolkit(sandbox, "newest", {13, 0})};
        const Toolkit toolkit = findToolkit(candidates).required();
        QCOMPARE(toolkit.root, recent);
        QCOMPARE(toolkit.version.toString(), "12.10");
        QVERIFY(!toolkit.cupti);
        QVERIFY(toolkit.ownsHeader((recent / "include/cuda.h").native()));
        QVERIFY(!toolkit.ownsHeader((recent / "includes/cuda.h").native()));
        KP_REFUSES(findToolkit(std::span(candidates).first(2)).required(), "has NVRTC 12.6, which is too old");
        KP_REFUSES(findToolkit(std::span(candidates).first(1)).required(), "There is none in");
    }

    void searchesWhereTheSetUpScriptDoes() {
        const Sandbox sandbox;
        const ScopedVariable home("CUDA_HOME", "/home/cuda");
        const ScopedVariable path("CUDA_PATH", "/path/cuda");
        const ScopedVariable chosen("KERNELPAD_CUDA", "/chosen");
        QVERIFY(toolkitCandidates() == std::vector<fs::path>{"/chosen"});

        const ScopedVariable notChosen("KERNELPAD_CUDA", "");
        std::string lines;
        for (const fs::path& candidate : toolkitCandidates())
            lines += candidate.string() + '\n';
        const fs::path script = repositoryFile("packaging/dev/toolkit.sh");
        QCOMPARE(sandbox.run({"bash", "-c", "source \"$0\"; toolkit_candidates", script}, {ownDataHome()}).output,
                 lines);
    }

    void findsNvdisasmWhereTheSetUpScriptDoes() {
        const Sandbox sandbox;
        const ScopedVariable chosen("KERNELPAD_CUDA", fakeToolkit(sandbox, "toolkit", {13, 0}).c_str());
        const ScopedVariable data("XDG_DATA_HOME", (sandbox.folder() / "data").c_str());
        const std::string path = (sandbox.folder() / "bin").string();
        const auto scriptFindsOne = [&] {
            return sandbox
                       .run({"bash", "-c", "source \"$0\"; PATH=$1 has_nvdisasm",
                             repositoryFile("packaging/dev/toolkit.sh"), path},
                            {ownDataHome()})
                       .status == 0;
        };
        QVERIFY(!scriptFindsOne());
        for (const char* place : {"bin/nvdisasm", "data/kernelpad/cuda/bin/nvdisasm", "toolkit/bin/nvdisasm"}) {
            const fs::path program = sandbox.write(place, "");
            fs::permissions(program, fs::perms::owner_all);
            QVERIFY(scriptFindsOne());
            const ScopedVariable searched("PATH", path.c_str());
            QVERIFY(findToolkit().nvdisasm == program);
            fs::remove(program);
            QVERIFY(!findToolkit().nvdisasm);
        }
    }

    void setUpFetchesAVersionThatSuitsTheMachine() {
        KP_CONTAINS(setUpWith("580.65.06", "9.0 7.5", {13, 0}), "Using CUDA 13.0");
        KP_CONTAINS(setUpWith("580.65.06", "6.1", {12, 8}), "Using CUDA 12.8");
        KP_CONTAINS(setUpWith("no driver", "", {13, 0}), "Using CUDA 13.0");
        KP_CONTAINS(setUpWith("no driver", "", {12, 6}), "fetches 13.0");
        KP_CONTAINS(setUpWith("590.44.01", "12.0", {12, 6}), "fetches 13.0");
        KP_CONTAINS(setUpWith("580.65.06", "12.0 7.0", {13, 0}), "fetches 12.9");
        KP_CONTAINS(setUpWith("575.57.08", "9.0", {13, 0}), "fetches 12.9");
        KP_CONTAINS(setUpWith("550.54.15", "8.6", {13, 1}), "fetches 12.8");
        KP_CONTAINS(setUpWith("470.57.02", "8.6", {11, 4}), "need driver 525");
    }

    void setUpCompletesAToolkitWithoutNvcc() {
        const Sandbox sandbox;
        const fs::path toolkit = fakeToolkit(sandbox, "private", {13, 0});
        const std::string account = provideNvcc(sandbox, "580.65.06");
        for (const char* part : {"fetches 13.0", "could not be fetched", "Install the package g++", "goes on"})
            KP_CONTAINS(account, part);
        KP_CONTAINS(provideNvcc(sandbox, "", toolkit), "KERNELPAD_CUDA names");
        fs::permissions(sandbox.write("private/bin/nvcc", ""), fs::perms::owner_all);
        fs::permissions(sandbox.write("bin/g++", ""), fs::perms::owner_all);
        QCOMPARE(provideNvcc(sandbox, ""), "goes on\n");
    }

    void saysThatCuda12HasNoNvccToFetch() {
        const Sandbox sandbox;
        const std::array candidates{fakeToolkit(sandbox, "private", {12, 8})};
        KP_CONTAINS(provideNvcc(sandbox, "550.54.15"), "CUDA 12 have no nvcc. Install CUDA Toolkit 12.8");
        KP_CONTAINS(provideNvcc(sandbox, ""), "CUDA 12 have no nvcc. Set KERNELPAD_CUDA_VERSION=13.0");
        const ScopedVariable notChosen("KERNELPAD_CUDA", "");
        KP_REFUSES(findToolkit(candidates).required().requiredNvcc(), "wheels of CUDA 12 have none");
    }

    void execAsksForTheHostCompiler() {
        if (!findToolkit().hasNvcc())
            QSKIP("This test needs nvcc, which this machine lacks.");
        const Sandbox sandbox;
        sandbox.write("k.cu", "int main() {}");
        const fs::path nvcc = findToolkit().required().requiredNvcc();
        fs::create_directory(sandbox.folder() / "bin");
        fs::create_symlink(nvcc, sandbox.folder() / "bin/nvcc");
        const ProcessOutcome outcome = sandbox.kpad({"exec", "k.cu"}, {"PATH=" + (sandbox.folder() / "bin").string()});
        KP_CONTAINS(outcome.errors, "Install the package g++");
        QCOMPARE(outcome.status, 3);
    }

    void knowsALibraryByItsBuildIdOrElseItsHash() {
        const Sandbox sandbox;
        const std::string id = buildIdOf(findToolkit().required().nvrtc);
        QCOMPARE(id.size(), 40U);
        QCOMPARE(buildIdOf(sandbox.write("short.so", "\177ELF")), sha256Hex("\177ELF"));
        KP_REFUSES(buildIdOf(sandbox.folder() / "absent.so"), "Cannot read");
    }

    void saysWhyALibraryCannotBeUsed() {
        const Sandbox sandbox;
        KP_REFUSES(SharedLibrary(sandbox.write("empty.so", "")), "Cannot load");
        KP_REFUSES(SharedLibrary("libm.so.6").function<void (*)()>("nvrtcVersion"), "lacks nvrtcVersion");
    }
};

KP_TEST(ToolkitTest)

} // namespace kp::test

#include "toolkit_test.moc"
