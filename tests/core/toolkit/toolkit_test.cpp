#include "core/base/sha256.h"
#include "core/device/architecture.h"
#include "core/machine/gpu_support.h"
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
    for (const char* header : {"cuda_fp16.h", "crt/mma.h", "cccl/cub/block/block_reduce.cuh"})
        sandbox.write(root / "include" / header, "");
    return sandbox.folder() / root;
}

/// What packaging/dev.sh would say and fetch with this toolkit alone, where the driver gives these answers.
std::string setUpWith(CudaVersion driver, int capability, CudaVersion installed) {
    const Sandbox sandbox;
    constexpr const char* script = R"sh(set -euo pipefail
        for part in "$0"/*.sh; do source "$part"; done
        toolkit_candidates() { echo "$PWD/toolkit"; }
        install_wheels() { echo "fetches $1"; }
        provide_nvcc() { :; }
        [[ $FAKE_DRIVER_VERSION != 0 ]] || ask_driver() { :; }
        provide_toolkit)sh";
    fakeToolkit(sandbox, "toolkit", installed);
    const auto outcome = sandbox.run({"bash", "-c", script, repositoryFile("packaging/dev")},
                                     {"KERNELPAD_CUDA=", "KERNELPAD_CUDA_VERSION=", fakeDriverVariable(),
                                      fmt::format("FAKE_DRIVER_VERSION={}", driver.encoded()),
                                      fmt::format("FAKE_CAPABILITY={}", capability)});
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
        driver=$1 capabilities= PATH=$PWD/bin provide_nvcc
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

private Q_SLOTS:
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
            QVERIFY(findToolkit().disassemblers == std::vector{program});
            fs::remove(program);
            QVERIFY(findToolkit().disassemblers.empty());
        }
    }

    void setUpFetchesAVersionThatSuitsTheMachine() {
        KP_CONTAINS(setUpWith({13, 0}, 75, {13, 0}), "Using CUDA 13.0");
        KP_CONTAINS(setUpWith({13, 0}, 61, {12, 8}), "Using CUDA 12.8");
        KP_CONTAINS(setUpWith({13, 5}, 107, {13, 4}), "Using CUDA 13.4");
        KP_CONTAINS(setUpWith({}, 0, {13, 0}), "Using CUDA 13.0");
        KP_CONTAINS(setUpWith({}, 0, {12, 6}), "fetches 13.0");
        KP_CONTAINS(setUpWith({13, 1}, 120, {12, 6}), "fetches 13.0");
        KP_CONTAINS(setUpWith({13, 0}, 70, {13, 0}), "fetches 12.9");
        KP_CONTAINS(setUpWith({12, 9}, 90, {13, 0}), "fetches 12.9");
        KP_CONTAINS(setUpWith({12, 4}, 86, {13, 1}), "fetches 12.8");
        KP_CONTAINS(setUpWith({13, 5}, 107, {13, 0}), "fetches 13.5");
        KP_CONTAINS(setUpWith({11, 4}, 86, {11, 4}), "need driver 525");
    }

    void setUpKnowsTheSameTargetsAsThePrograms() {
        constexpr CudaVersion driver{13, 5};
        std::string script = "source \"$0\"; driver=13.5";
        std::string expected;
        for (const CudaVersion version : {CudaVersion{12, 8}, {12, 9}, {13, 0}, {13, 3}, {13, 4}}) {
            for (const Architecture& each : knownArchitectures()) {
                script += fmt::format("; ! has_target {0} {1} || echo {0} {1}", version.toString(), each.capability);
                if (compilerHasTarget(version, each.capability, driver))
                    expected += fmt::format("{} {}\n", version.toString(), each.capability);
            }
        }
        QCOMPARE(Sandbox().run({"bash", "-c", script, repositoryFile("packaging/dev/toolkit.sh")}).output, expected);
    }

    void readsCondasLayoutAndPrefersAToolkitWithHeaders() {
        const Sandbox sandbox;
        const std::array candidates{fakeToolkit(sandbox, "conda", {12, 9}), fakeToolkit(sandbox, "whole", {13, 0})};
        const fs::path headers = candidates[0] / "targets/x86_64-linux/include";
        fs::create_directories(headers.parent_path());
        fs::rename(candidates[0] / "include", headers);
        sandbox.write("conda/include/zlib.h", "");
        const auto loadedByScript = [&] {
            constexpr const char* script =
                R"(source "$0"; toolkit_candidates() { echo conda; echo whole; }; loaded_toolkit)";
            return sandbox.run({"bash", "-c", script, repositoryFile("packaging/dev/toolkit.sh")}, {"KERNELPAD_CUDA="})
                .output;
        };
        QVERIFY(findToolkit(candidates).required().includeFolders == (std::vector{headers, headers / "cccl"}));
        QCOMPARE(loadedByScript(), "conda\n");

        fs::remove_all(headers);
        QCOMPARE(findToolkit(candidates).required().root, candidates[1]);
        QCOMPARE(loadedByScript(), "whole\n");
        QCOMPARE(findToolkit(std::span(candidates).first(1)).required().absentHeaders().size(), 3U);
    }

    void namesTheLibraryThatNvrtcLacks() {
        const Sandbox sandbox;
        const std::array candidates{sandbox.folder() / "absent", fakeToolkit(sandbox, "cuda", {13, 0})};
        fs::remove(candidates[1] / "lib64/libnvrtc-builtins.so.13.0");
        KP_REFUSES(findToolkit(candidates).required(), "libnvrtc.so.13 needs libnvrtc-builtins.so.13.* beside it");
    }

    void setUpSaysThatAReleaseIsTooOld() {
        constexpr const char* script = R"(for part in "$0"/*.sh; do source "$part"; done
            apt-cache() { printf 'cmake:\n  Installed: (none)\n  Candidate: %s\n' "$CMAKE"; }
            require_recent_release)";
        const auto outcomeWith = [&](const std::string& version) {
            return Sandbox().run({"bash", "-c", script, repositoryFile("packaging/dev")}, {"CMAKE=" + version});
        };
        KP_CONTAINS(outcomeWith("3.22.1-1ubuntu1.22.04.2").errors, "too old: its CMake is 3.22");
        QCOMPARE(outcomeWith("3.25.1-1").status, 0);
    }

    void setUpCompletesAToolkitWithoutNvcc() {
        const Sandbox sandbox;
        const fs::path toolkit = fakeToolkit(sandbox, "private", {13, 0});
        const std::string account = provideNvcc(sandbox, "13.0");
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
        KP_CONTAINS(provideNvcc(sandbox, "12.4"), "CUDA 12 have no nvcc. Install CUDA Toolkit 12.8");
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
