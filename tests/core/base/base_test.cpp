#include "core/base/child_process.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/base/this_process.h"
#include "core/base/units.h"
#include "core/base/user_folders.h"
#include "tests/core/base/scoped_variable.h"
#include "tests/support/checks.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

#include <sys/stat.h>

#include <csignal>
#include <cstdio>
#include <sys/wait.h>
#include <unistd.h>

namespace kp::test {

class BaseTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void splitsAndJoinsText() {
        QCOMPARE(trim(" \t a b\r\n"), "a b");
        QCOMPARE(replaceAll("aaa", "a", "aa"), "aaaaaa");
        QVERIFY((splitLines("a\r\n\nb\n") == std::vector<std::string_view>{"a", "", "b"}));
        QCOMPARE(join(std::vector<std::string>{"", "b", "c"}, ", "), ", b, c");
        QCOMPARE(counted(1, "entry", "entries"), "1 entry");
        QCOMPARE(counted(1'048'576, "file"), "1,048,576 files");
    }

    void readsOnlyWholeUnsignedNumbers() {
        QCOMPARE(parseUnsigned("18446744073709551615").value_or(0), UINT64_MAX);
        for (const char* text : {"", "-1", "+1", "1 ", "1.0", "18446744073709551616"})
            QVERIFY2(!parseUnsigned(text), text);
    }

    void cutsLongQuotesBetweenCharacters() {
        QCOMPARE(quote(std::string(99, 'a') + "éé"), "'" + std::string(99, 'a') + "...'");
    }

    void formatsUnits() {
        QCOMPARE(formatBytes(1023), "1023 B");
        QCOMPARE(formatBytes(1536), "1.50 KiB");
        QCOMPARE(formatBytes((1U << 20U) - 1), "1 MiB");
        QCOMPARE(formatBytes(UINT64_MAX), "16 EiB");
        QCOMPARE(formatMicroseconds(3.617), "3.62 µs");
        QCOMPARE(formatMicroseconds(999.7), "1.00 ms");
        QCOMPARE(rateQuantity(3.4e12, "B/s").text(), "3.40 TB/s");
        QCOMPARE(formatAge(parseAge("90s")), "1 min ago");
        QCOMPARE(formatAge(parseAge("2w")), "14 days ago");
        for (const char* text : {"", "d", "30", "-1d", "1.5h", "99999999999999999w"})
            KP_REFUSES(parseAge(text), "is not an age");
    }

    void hashes() {
        QCOMPARE(sha256Hex("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
        QVERIFY(ListHasher().add("ab").add("c").hex() != ListHasher().add("a").add("bc").hex());
        QVERIFY(ListHasher().add("").hex() != ListHasher().hex());
    }

    void namesWhyAFileCannotBeRead() {
        const Sandbox sandbox;
        const fs::path file = sandbox.write("five", "12345");
        const fs::path pipe = sandbox.folder() / "pipe";
        QCOMPARE(::mkfifo(pipe.c_str(), 0600), 0);
        QCOMPARE(readFile(file, 5), "12345");
        KP_REFUSES(readFile(file, 4), "over the limit of 4 B");
        KP_REFUSES(readFile(file / "below", 9), "does not exist");
        KP_REFUSES(readFile(sandbox.folder(), 9), "is a folder");
        KP_REFUSES(readFile(pipe, 9), "not a regular file");
    }

    void leavesTheOldFileUntilCommit() {
        const Sandbox sandbox;
        const fs::path file = sandbox.write("work.cu", "old");
        {
            AtomicFile abandoned(file);
            abandoned.write(asBytes("new"));
        }
        QCOMPARE(readFile(file, 9), "old");
        QCOMPARE(listFolder(sandbox.folder()).size(), 1U);
    }

    void savesThroughALinkAndKeepsPermissions() {
        const Sandbox sandbox;
        const fs::path file = sandbox.write("work.cu", "old");
        const fs::path link = sandbox.folder() / "link.cu";
        fs::permissions(file, fs::perms::owner_all);
        fs::create_symlink(file, link);
        writeFileAtomically(link, asBytes("new"));
        QVERIFY(fs::is_symlink(link));
        QCOMPARE(readFile(file, 9), "new");
        QVERIFY(fs::status(file).permissions() == fs::perms::owner_all);
        KP_REFUSES(writeFileAtomically(sandbox.folder(), {}), "not a regular file");
        KP_REFUSES(writeFileAtomically(sandbox.folder() / "no/file", {}), "no/file");
    }

    void savingKeepsHardLinksAndLinksToNothing() {
        const Sandbox sandbox;
        const fs::path file = sandbox.write("work.cu", "the old text");
        fs::create_hard_link(file, sandbox.folder() / "hard.cu");
        writeFileAtomically(file, asBytes("new"));
        QCOMPARE(sandbox.read("hard.cu"), "new");
        fs::create_symlink("later.cu", sandbox.folder() / "soft.cu");
        writeFileAtomically(sandbox.folder() / "soft.cu", asBytes("made"));
        QCOMPARE(sandbox.read("later.cu"), "made");
        QCOMPARE(listFolder(sandbox.folder()).size(), 4U);
    }

    void savingKeepsTheOwner() {
        const Sandbox sandbox;
        const fs::path file = sandbox.write("theirs.cu", "old");
        if (::chown(file.c_str(), 1234, 5678) != 0)
            QSKIP("Only root can give a file to another user.");
        writeFileAtomically(file, asBytes("new"));
        struct stat status {};
        QVERIFY(::stat(file.c_str(), &status) == 0 && status.st_uid == 1234 && status.st_gid == 5678);
        QCOMPARE(readFile(file, 9), "new");
    }

    void anInterruptedSaveLeavesNothing() {
        const Sandbox sandbox;
        const fs::path file = sandbox.write("out.npy", "old");
        const pid_t child = ::fork();
        if (child == 0) {
            std::signal(SIGINT, SIG_DFL);
            errorOf([&] {
                AtomicFile output(file);
                output.write(asBytes("one"));
                std::raise(SIGINT);
                output.write(asBytes("two"));
                output.commit();
            });
            ::_exit(0);
        }
        int status = 0;
        QVERIFY(::waitpid(child, &status, 0) == child && WIFSIGNALED(status));
        QCOMPARE(readFile(file, 9), "old");
        QCOMPARE(listFolder(sandbox.folder()).size(), 1U);
    }

    void keepsDotDotOnlyAfterALink() {
        const Sandbox sandbox;
        sandbox.write("a/b/file", "");
        fs::create_symlink("a/b", sandbox.folder() / "link");
        QCOMPARE(absolutePath(sandbox.folder() / "a/./b/../c/"), sandbox.folder() / "a/c");
        QCOMPARE(absolutePath(sandbox.folder() / "link/../c"), sandbox.folder() / "link/../c");
        QCOMPARE(absolutePath("/../x"), "/x");
    }

    void followsXdgButNotToARelativePath() {
        const ScopedVariable home("HOME", "/home/someone");
        const ScopedVariable config("XDG_CONFIG_HOME", "relative");
        const ScopedVariable cache("XDG_CACHE_HOME", "/fast");
        const ScopedVariable unset("KERNELPAD_CACHE_DIR", "");
        QCOMPARE(configFolder(), "/home/someone/.config/kernelpad");
        QCOMPARE(cacheFolder(), "/fast/kernelpad");
        const ScopedVariable moved("KERNELPAD_CACHE_DIR", "/elsewhere");
        QCOMPARE(cacheFolder(), "/elsewhere");
    }

    void talksToAChildAndReportsItsEnd() {
        ChildProcess child({"sh", "-c", "read word; echo got $word; echo last words >&2; exit 3"});
        child.connection().writeAll(asBytes("this\n"));
        std::string answer;
        std::array<std::uint8_t, 64> buffer{};
        while (const auto count = child.connection().readSome(buffer))
            answer += asText(std::span(buffer).first(count));
        QCOMPARE(answer, "got this\n");
        QCOMPARE(child.finish(), "exit status 3: last words");
        QVERIFY_THROWS_EXCEPTION(std::system_error, child.connection().writeAll(asBytes("more")));
        QCOMPARE(ChildProcess({"sleep", "1000"}).finish(), "killed");
        KP_REFUSES(ChildProcess({"/nonexistent/program"}), "Cannot start /nonexistent/program");
    }

    void capturesWhatTheProcessPrints() {
        const auto text = [] {
            const OutputCapture capture;
            std::printf("0123456789");
            return capture.standardOutput(4);
        }();
        QCOMPARE(text, "0123");
    }
};

KP_TEST(BaseTest)

} // namespace kp::test

#include "base_test.moc"
