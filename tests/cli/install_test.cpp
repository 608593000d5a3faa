#include "core/base/text.h"
#include "tests/support/checks.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;

class InstallTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    fs::path m_prefix = m_box.folder() / "moved prefix";

    std::string outputOf(const std::vector<std::string>& command) const {
        const ProcessOutcome outcome = m_box.run(command);
        if (outcome.status != 0)
            throw std::runtime_error(command.front() + ": " + outcome.output + outcome.errors);
        return outcome.output;
    }

private Q_SLOTS:
    void initTestCase() {
        const fs::path build = kpadPath().parent_path().parent_path();
        if (!fs::exists(build / "cmake_install.cmake"))
            QSKIP("This test needs the build folder.");
        outputOf({"cmake", "--install", build, "--prefix", m_box.folder() / "prefix"});
        fs::rename(m_box.folder() / "prefix", m_prefix);
    }

    void theLibrarysExampleBuildsAndRuns() {
        const fs::path example = m_prefix / "share/doc/kernelpad/docs/library-example";
        const std::string flags = "-Wall -Wextra -Werror " KERNELPAD_SANITIZER_FLAGS;
        outputOf({"cmake", "-S", example, "-B", "example", "-GNinja", "-DCMAKE_PREFIX_PATH=" + m_prefix.string(),
                  "-DCMAKE_CXX_FLAGS=" + flags});
        outputOf({"cmake", "--build", "example"});
        fs::copy(example / "squares.cu", m_box.folder());
        QCOMPARE(outputOf({m_box.folder() / "example/squares"}), "2.25 4 9 newly compiled\n");
        QCOMPARE(outputOf({m_box.folder() / "example/squares"}), "2.25 4 9 from the cache\n");
    }

    void theManualPageAndTheCompletionKnowTheCommands() {
        const std::string page = outputOf({"zcat", m_prefix / "share/man/man1/kpad.1.gz"});
        KP_CONTAINS(page, ".SS kpad cache purge");
        KP_CONTAINS(page, ".B \\-\\-html FILE");
        const std::string script = R"sh(
            . "$0/share/bash-completion/completions/kpad"
            COMP_WORDS=("$0/bin/kpad" $1)
            COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _kpad "$0/bin/kpad" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
            echo "${COMPREPLY[*]}")sh";
        const auto complete = [&](const std::string& words) {
            return outputOf({"bash", "-c", script, m_prefix, words});
        };
        QCOMPARE(complete("gr"), "grade\n");
        QCOMPARE(complete("cache pur"), "purge\n");
        QCOMPARE(complete("run k.cu --ht"), "--html --html-all\n");
        QCOMPARE(complete("run --device cp"), "cpu\n");
    }

    void thePortableArchiveRunsFromAnywhereAndPacksItself() {
        outputOf({m_prefix / "bin/kpad", "device", "pack", "first.tar.gz"});
        outputOf({"tar", "-xf", "first.tar.gz", "-C", m_prefix});
        fs::create_symlink(m_prefix / ("kpad-" KERNELPAD_VERSION "/bin/kpad"), m_box.folder() / "link");
        m_box.write("k.cu", "__global__ void f() { printf(\"hello\\n\"); }");
        KP_CONTAINS(outputOf({m_box.folder() / "link", "run", "k.cu", "--grid", "1", "--block", "1"}), "hello");
        outputOf({m_box.folder() / "link", "device", "pack", "second.tar.gz"});
        KP_CONTAINS(outputOf({"tar", "-tf", "second.tar.gz"}), "/lib/libc.so.6");
        KP_CONTAINS(outputOf({"tar", "-tf", "second.tar.gz"}), "/lib/gconv/CP1252.so");
    }

    void aFailedFetchSaysWhyAndLeavesNothing() {
        const ProcessOutcome outcome =
            m_box.kpad({"doctor", "--install"}, {"KERNELPAD_CUDA=", "KERNELPAD_CUDA_VERSION=11.0",
                                                 "XDG_DATA_HOME=" + (m_box.folder() / "fresh").string()});
        QCOMPARE(outcome.status, 3);
        KP_CONTAINS(outcome.errors, "CUDA 11.0 cannot be fetched");
        QVERIFY(!fs::exists(m_box.folder() / "fresh/kernelpad/cuda"));
    }
};

KP_TEST(InstallTest)
#include "install_test.moc"
