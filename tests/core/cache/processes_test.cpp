#include "core/base/sha256.h"
#include "core/cache/layout.h"
#include "core/cache/query.h"
#include "core/compile/build_history.h"
#include "core/machine/build_flow.h"
#include "core/toolkit/build_id.h"
#include "tests/core/cache/plain_entries.h"
#include "tests/core/compile/workbench.h"
#include "tests/support/checks.h"
#include "tests/support/delayed_stop.h"
#include "tests/support/test_registry.h"

#include <QJsonDocument>
#include <QJsonValue>
#include <QProcess>

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <deque>

namespace kp::test {
namespace {

enum class Fate { Lives, DiesWithHalfAnEntryWritten, DiesBeforeRenaming };

/// A signal from outside would seldom land inside a write. So the kernel is told to kill the process when it goes to
/// rename or remove its temporary file, which a size limit may have cut short.
void arrangeDeath(Fate fate) {
    constexpr rlimit noCoreFile{0, 0};
    constexpr rlimit partOfAnEntry{1000, 1000};
    ::setrlimit(RLIMIT_CORE, &noCoreFile);
    if (fate == Fate::DiesWithHalfAnEntryWritten)
        ::setrlimit(RLIMIT_FSIZE, &partOfAnEntry);
#ifdef SYS_rename
    const unsigned call = fate == Fate::DiesBeforeRenaming ? SYS_rename : SYS_unlink;
#else
    const unsigned call = fate == Fate::DiesBeforeRenaming ? SYS_renameat : SYS_unlinkat;
#endif
    std::array<sock_filter, 4> steps{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
                                      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
                                      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
    const sock_fprog filter{steps.size(), steps.data()};
    ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

/// One `kpad compile` of the sandbox's main.cu with VALUE defined.
class CompileProcess {
public:
    CompileProcess(const Sandbox& sandbox, int value, Fate fate = Fate::Lives, const std::string& variable = "NONE=") {
        if (fate != Fate::Lives)
            m_process.setChildProcessModifier([fate] { arrangeDeath(fate); });
        QStringList words;
        for (const std::string& word :
             std::vector<std::string>{"KERNELPAD_CACHE_DIR=" + sandbox.cacheRoot().string(), variable, kpadPath(),
                                      "compile", sandbox.folder() / "main.cu", "--arch", "sm_90", "-D",
                                      fmt::format("VALUE={}", value), "-o", m_results.folder() / "out.ptx", "--json"})
            words << QString::fromStdString(word);
        m_process.start("env", words);
    }

    /// Waits for the end. Gives "miss 1", "hit 2" or what went wrong.
    std::string outcome() {
        m_process.waitForFinished(300'000);
        if (m_process.exitStatus() == QProcess::CrashExit)
            return "killed";
        const QByteArray output = m_process.readAllStandardOutput();
        const QJsonDocument report = QJsonDocument::fromJson(output);
        if (m_process.exitCode() != 0 || !report["ok"].toBool())
            return "failed: " + (output + m_process.readAllStandardError()).toStdString();
        return report["builds"][0]["cache"].toString().toStdString() + ' ' + markInPtx(m_results.read("out.ptx"));
    }

private:
    Sandbox m_results;
    QProcess m_process;
};

std::string withAnotherBuildId(const fs::path& library) {
    std::string bytes = readFile(library, UINT32_MAX);
    const auto at = bytes.find(QByteArray::fromHex(buildIdOf(library).c_str()).toStdString());
    if (at == std::string::npos) // It has none, and is known by its hash.
        return bytes + '\0';
    bytes[at] ^= 1;
    return bytes;
}

} // namespace

/// The cache and the compiler as users meet them: through kpad and its workers.
class CacheProcessesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void sixteenShareACacheWhileSomeAreKilled() {
#ifdef __SANITIZE_THREAD__
        QSKIP("ThreadSanitizer removes a file as it starts, which is the sign for the kill.");
#endif
        constexpr int valueCount = 4;
        const Sandbox sandbox;
        sandbox.write("main.cu", markedSource(""));
        QCOMPARE(CompileProcess(sandbox, 0, Fate::DiesWithHalfAnEntryWritten).outcome(), "killed");
        QCOMPARE(listFolder(listKeyFolders(sandbox.cacheRoot()).at(0)).at(0).file_size(), 1000U);
        BuildHistory(sandbox.cacheRoot()).catchUp(); // Its renaming would kill the others before they write an entry.

        constexpr std::array fates{Fate::DiesWithHalfAnEntryWritten, Fate::Lives, Fate::Lives, Fate::DiesBeforeRenaming,
                                   Fate::Lives};
        std::deque<CompileProcess> processes;
        for (int index = 0; index < 16; ++index)
            processes.emplace_back(sandbox, index % valueCount, fates.at(index % fates.size()));
        for (int index = 0; index < 16; ++index) {
            const std::string outcome = processes.at(index).outcome();
            if (fates.at(index % fates.size()) == Fate::Lives)
                QCOMPARE(replaceAll(outcome, "miss", "hit"), fmt::format("hit {}", index % valueCount));
        }

        const CacheSummary totals = summarise(selectAll(ownItems(sandbox.cacheRoot())), 0);
        QCOMPARE(totals.all.entries, valueCount);
        QCOMPARE(totals.damaged, 0U);
        for (int value = 0; value < valueCount; ++value)
            QCOMPARE(CompileProcess(sandbox, value).outcome(), fmt::format("hit {}", value));
    }

    void missesWithAnotherNvrtcInTheSamePlace() {
        const Sandbox sandbox;
        sandbox.write("main.cu", markedSource(""));
        const Toolkit real = findToolkit().required();
        const fs::path builtins = fs::path("toolkit/lib") / real.nvrtcBuiltins.filename();
        const auto compiledWith = [&](const std::string& builtinsBytes) {
            sandbox.write(builtins, builtinsBytes);
            return CompileProcess(sandbox, 1, Fate::Lives, "KERNELPAD_CUDA=" + (sandbox.folder() / "toolkit").string())
                .outcome();
        };
        const fs::path libraries = sandbox.write(builtins, "").parent_path();
        fs::create_symlink(real.nvrtc, libraries / real.nvrtc.filename());
        const std::string original = readFile(real.nvrtcBuiltins, UINT32_MAX);
        QCOMPARE(compiledWith(original), "miss 1");
        QCOMPARE(compiledWith(withAnotherBuildId(real.nvrtcBuiltins)), "miss 1");
        QCOMPARE(compiledWith(original), "hit 1");
    }

    void ignoresFlagsInTheEnvironment() {
        for (const char* variable : {"NVRTC_APPEND_FLAGS=-DEXTRA=100", "NVRTC_PREPEND_FLAGS=-DEXTRA=100"}) {
            const Sandbox sandbox;
            sandbox.write("main.cu", markedSource("#ifdef EXTRA\n#undef VALUE\n#define VALUE EXTRA\n#endif"));
            QCOMPARE(CompileProcess(sandbox, 1, Fate::Lives, variable).outcome(), "miss 1");
        }
    }

    void compilesThroughWorkersAfterAStop() {
        const Sandbox sandbox;
        BuildFlow flow(sandbox.environment());
        flow.warmUp();
        const auto build = [&](const std::string& source, const std::stop_token& stop = {}) {
            const fs::path path = sandbox.folder() / "main.cu";
            return flow.build({.project = Project::forSource(path),
                               .unsavedFiles = {{path, source}, {sandbox.folder() / "a.h", "#define ONE 1"}}},
                              Target{}, stop);
        };

        std::string endless = "#define M0 0";
        for (int level = 1; level <= 40; ++level)
            endless += fmt::format("\n#define M{} M{} + M{}", level, level - 1, level - 1);
        const DelayedStop stop(std::chrono::milliseconds(100));
        KP_REFUSES(build(endless + "\n#if M40\n#endif", stop.token()), cancelled().what());
        QCOMPARE(outcomeOf(build(markedSource("#include \"a.h\"\n#define VALUE ONE"))), "miss 1");
    }
};

KP_TEST(CacheProcessesTest)

} // namespace kp::test

#include "processes_test.moc"
