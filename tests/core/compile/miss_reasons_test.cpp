#include "core/cache/budget.h"
#include "core/cache/layout.h"
#include "core/compile/build_history.h"
#include "core/compile/miss_reasons.h"
#include "tests/core/cache/plain_entries.h"
#include "tests/core/compile/workbench.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

namespace kp::test {

class MissReasonsTest : public QObject {
    Q_OBJECT

    std::optional<Workbench> m_bench;

    BuildOptions& options() { return m_bench->request.options; }
    void define(std::string_view text) { options().setDefine(Define::parse(text)); }
    void writeHeader(const fs::path& name, int value) {
        m_bench->sandbox.write(name, fmt::format("#define VALUE {}", value));
    }

    /// Builds as a new process would.
    std::string why() {
        m_bench->restart();
        const BuildResult result = m_bench->build();
        return result.cacheUse == CacheUse::Hit ? "hit" : join(result.missReasons, "; ");
    }

    BuildInputs firstBuild() const {
        return buildsOf(BuildHistory(m_bench->cacheRoot), m_bench->request.sourcePath).at(0);
    }

    std::string explain(const BuildInputs& request) const {
        SourceFiles files;
        return join(explainMiss(m_bench->cacheRoot, request, files), "; ");
    }

private Q_SLOTS:
    void init() {
        m_bench.emplace(markedSource("#include \"common.cuh\"\ntemplate <int N> __global__ void sized() {}"));
        m_bench->sandbox.write("main.cu", m_bench->request.source);
        writeHeader("common.cuh", 1);
        QCOMPARE(why(), "first build of main.cu");
    }

    void namesTheFileThatChanged() {
        writeHeader("common.cuh", 2);
        QCOMPARE(why(), "common.cuh changed");
        m_bench->request.source += "// edited";
        QCOMPARE(why(), "main.cu changed");
        m_bench->request.source += "\nmistake";
        QCOMPARE(why(), "main.cu changed");
    }

    void namesAHeaderThatShadowsAnother() {
        m_bench->request.source = markedSource("#include \"inner.cuh\"");
        options().includeFolders = {m_bench->sandbox.folder() / "lib"};
        writeHeader("lib/inner.cuh", 2);
        why();
        writeHeader("inner.cuh", 3);
        QCOMPARE(why(), "inner.cuh is new");
        fs::remove(m_bench->sandbox.folder() / "inner.cuh");
        QCOMPARE(why(), "hit");
        fs::remove(m_bench->sandbox.folder() / "lib/inner.cuh");
        QCOMPARE(why(), "inner.cuh is gone");
    }

    void namesDefines() {
        define("BLOCK=128");
        QCOMPARE(why(), "BLOCK=128 is new");
        define("BLOCK=256");
        QCOMPARE(why(), "BLOCK 128 -> 256");
        define("NDEBUG");
        QCOMPARE(why(), "NDEBUG is new");
        define("BLOCK=256");
        QCOMPARE(why(), "the defines are in another order");
        m_bench->request.target = {80};
        why();
        options().defines.pop_back();
        QCOMPARE(why(), "BLOCK=256 is gone");
    }

    void namesEachSetting() {
        m_bench->request.target = {80};
        QCOMPARE(why(), "sm_90 -> sm_80");
        options().usesFastMath = true;
        QCOMPARE(why(), "fast math on");
        options().standard = CppStandard::Cpp20;
        QCOMPARE(why(), "c++17 -> c++20");
        options().maxRegisters = 32;
        QCOMPARE(why(), "register cap none -> 32");
        options().includeFolders = {"/one"};
        QCOMPARE(why(), "include folder /one is new");
        options().includeFolders = {"/two"};
        QCOMPARE(why(), "include folder /one -> /two");
        options().instances = {"sized<4>"};
        QCOMPARE(why(), "instance sized<4> is new");
        options().extraOptions = {"--fmad=true"};
        QCOMPARE(why(), "option --fmad=true is new");
        options().extraOptions = {"--fmad=false"};
        QCOMPARE(why(), "option --fmad=true -> --fmad=false");
        options().isDebug = true;
        QCOMPARE(why(), "debug on");
    }

    void namesTheCompilerButNotItsFolders() {
        const std::string version = m_bench->toolkit.version.toString();
        BuildInputs rebuilt = firstBuild();
        rebuilt.compiler += "0";
        QCOMPARE(explain(rebuilt), "another build of NVRTC " + version);
        m_bench->toolkit.includeFolders.emplace_back("/elsewhere");
        QCOMPARE(why(), "the toolkit's include folders changed");
        m_bench->toolkit.version = {99, 1};
        m_bench->toolkit.includeFolders.emplace_back("/newer");
        QCOMPARE(why(), fmt::format("NVRTC {} -> 99.1", version));
    }

    void namesSeveralAtOnce() {
        define("BLOCK=256");
        m_bench->request.target = {80};
        writeHeader("common.cuh", 2);
        QCOMPARE(why(), "BLOCK=256 is new; sm_90 -> sm_80; common.cuh changed");
    }

    void prefersFewestDifferencesAndThenTheLatestUsed() {
        define("BLOCK=64");
        why();
        define("BLOCK=128");
        why();
        options().usesFastMath = true;
        why();
        options().usesFastMath = false;
        define("BLOCK=256");
        QCOMPARE(why(), "BLOCK 128 -> 256");
        define("BLOCK=64");
        QCOMPARE(why(), "hit");
        const BuildHistory history(m_bench->cacheRoot);
        for (const BuildInputs& build : buildsOf(history, m_bench->request.sourcePath)) {
            const fs::path file = history.entryFileOf(build);
            if (build.defines == std::vector<std::string>{"BLOCK=64"}) // Beyond the tick of the file system's clock.
                fs::last_write_time(file, fs::last_write_time(file) + std::chrono::seconds(1));
        }
        define("BLOCK=512");
        QCOMPARE(why(), "BLOCK 64 -> 512");
    }

    void recognisesACopyAndAMove() {
        const Sandbox& sandbox = m_bench->sandbox;
        m_bench->request.sourcePath = sandbox.write("copy.cu", m_bench->request.source);
        QCOMPARE(why(), "copy.cu is a copy of main.cu");
        fs::remove(sandbox.folder() / "copy.cu");
        fs::remove(sandbox.folder() / "common.cuh");
        writeHeader("moved/common.cuh", 1);
        m_bench->request.sourcePath = sandbox.write("moved/copy.cu", m_bench->request.source);
        define("BLOCK=2");
        QCOMPARE(why(), fmt::format("copy.cu was moved from {}/copy.cu; BLOCK=2 is new", sandbox.folder().string()));
        m_bench->request.sourcePath = sandbox.folder() / "unrelated/main.cu";
        m_bench->request.source = "__global__ void other() {}";
        QCOMPARE(why(), "first build of main.cu");
    }

    void tellsAnEvictionFromAPurge() {
        setBudget(m_bench->cacheRoot, {.bytes = 0, .entries = 1});
        writeHeader("common.cuh", 2);
        why();
        writeHeader("common.cuh", 1);
        KP_CONTAINS(why(), "the entry was evicted to keep");
        fs::remove_all(entriesFolder(m_bench->cacheRoot));
        QCOMPARE(why(), "the entry was purged");
    }

    void rebuildsALostOrDamagedHistory() {
        fs::remove_all(upkeepFolder(m_bench->cacheRoot));
        define("BLOCK=1");
        QCOMPARE(why(), "BLOCK=1 is new");
        for (const fs::directory_entry& file : listFolder(historyFolder(m_bench->cacheRoot))) {
            if (file.path().filename() != "indexed")
                m_bench->sandbox.write(file, "nonsense");
        }
        options().usesFastMath = true;
        QCOMPARE(why(), "fast math on");
    }

    void indexesALargeCacheOverSeveralMisses() {
        Build build = *m_bench->build().build;
        for (int index = 0; index < 700; ++index) {
            const CacheKey key{{"path", "/many.cu"}, {"source", std::to_string(index)}};
            const CacheEntry entry = toCacheEntry(build, key, {});
            m_bench->sandbox.write(entryPath(m_bench->cacheRoot, entry.head), asText(encodeEntry(entry)));
        }
        const BuildHistory history(m_bench->cacheRoot);
        QVERIFY(history.catchUp() && buildsOf(history, "/many.cu").size() < 700);
        QVERIFY(history.catchUp() && !history.catchUp());
        QCOMPARE(buildsOf(history, "/many.cu").size(), 700U);
    }

    void findsAnOldEntryBehindThousandsAndForgetsThoseThatAreGone() {
        const BuildHistory history(m_bench->cacheRoot);
        BuildInputs later = firstBuild();
        later.fastMath = "on";
        for (int index = 0; index < 3000; ++index) {
            later.entryFileName = fmt::format("00000000-{:032x}.kpe", index);
            later.sourceHash = std::to_string(index);
            later.builtAt += std::chrono::seconds(1);
            history.add(later);
        }
        QVERIFY(buildsOf(history, later.sourcePath).size() < 1000);
        m_bench->request.target = {80};
        QCOMPARE(why(), "sm_90 -> sm_80");
    }

    void findsTheNearestWhereverItStandsAmongMany() {
        const BuildInputs first = firstBuild();
        const BuildHistory history(m_bench->cacheRoot);
        constexpr int count = 60;
        for (int nearest = 0; nearest < count; nearest += 7) {
            BuildInputs build = first;
            build.sourcePath = build.sourceHash = fmt::format("/{}.cu", nearest);
            BuildInputs request = build;
            request.defines = {"N=new"};
            for (int index = 0; index < count; ++index) {
                build.entryFileName = fmt::format("00000000-{:032x}.kpe", index);
                build.defines = {fmt::format("N={}", index)};
                build.fastMath = index > nearest && index % 2 == 0 ? "on" : "off";
                build.builtAt = std::chrono::seconds(index > nearest && index % 2 == 1 ? 1 : index + 2);
                history.add(build);
            }
            QCOMPARE(explain(request), fmt::format("N {} -> new", nearest));
        }
    }

    void keepsOneRecordOfAnEntryThatIsBuiltOverAndOver() {
        const BuildHistory history(m_bench->cacheRoot);
        BuildInputs again = firstBuild();
        for (int index = 0; index < 3000; ++index) {
            again.builtAt += std::chrono::seconds(index % 3 == 0 ? 1 : 0);
            history.add(again);
        }
        int records = 0;
        history.visitBuildsOf(again.sourcePath, [&](const BuildInputs& /*build*/) { ++records; });
        QVERIFY(records < 1000);
        QVERIFY(buildsOf(history, again.sourcePath).at(0).builtAt == again.builtAt);
    }

    void recordsRegistersAndTheCodesHash() {
        const Build build = *m_bench->build().build;
        const EntrySummary summary = readEntry(ownItems(m_bench->cacheRoot).at(0).path()).head.summary;
        QCOMPARE(summary.registers, build.kernels.at(0).resources.value_or(KernelResources{}).registers);
        QCOMPARE(summary.codeHash, hashCode(build.cubin));
    }
};

KP_TEST(MissReasonsTest)

} // namespace kp::test

#include "miss_reasons_test.moc"
