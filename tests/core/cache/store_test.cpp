#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cache/layout.h"
#include "core/cache/purge.h"
#include "core/cache/query.h"
#include "tests/core/cache/plain_entries.h"
#include "tests/core/compile/workbench.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <sys/resource.h>

#include <csignal>

namespace kp::test {
namespace {

std::string statesIn(const fs::path& root) {
    std::vector<std::string> states;
    for (const CacheItem& entry : ownItems(root))
        states.emplace_back(nameOf(entry.state));
    std::sort(states.begin(), states.end());
    return join(states, " ");
}

PurgeOutcome purgeAll(const fs::path& root) {
    const std::vector<CacheItem> items = ownItems(root);
    return purge(planPurge(selectAll(items), selectAll(items), Chosen::InBulk));
}

/// Stands in for a full disk, which unlike permissions also binds root.
class ScopedFileSizeLimit {
public:
    explicit ScopedFileSizeLimit(rlim_t bytes) {
        ::getrlimit(RLIMIT_FSIZE, &m_former);
        const rlimit lowered{bytes, m_former.rlim_max};
        ::setrlimit(RLIMIT_FSIZE, &lowered);
    }
    ~ScopedFileSizeLimit() {
        ::setrlimit(RLIMIT_FSIZE, &m_former);
        std::signal(SIGXFSZ, m_formerHandler);
    }

private:
    rlimit m_former{};
    void (*m_formerHandler)(int) = std::signal(SIGXFSZ, SIG_IGN);
};

} // namespace

class CacheStoreTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void rejectsEveryFlippedBitAndEveryOtherLength() {
        const Bytes intact = encodeEntry(entryNamed("a"));
        QVERIFY(decodeEntry(intact).payload == entryNamed("a").payload);
        for (std::size_t bit = 0; bit < intact.size() * 8; ++bit) {
            Bytes flipped = intact;
            flipped[bit / 8] ^= 1U << (bit % 8);
            QVERIFY_THROWS_EXCEPTION(Error, decodeEntry(flipped));
        }
        for (std::size_t length = 0; length < intact.size() + 9; ++length) {
            Bytes resized = intact;
            resized.resize(length);
            if (length != intact.size())
                QVERIFY_THROWS_EXCEPTION(Error, decodeEntry(resized));
        }
    }

    void replacesADamagedEntry() {
        Workbench bench(markedSource("#define VALUE 1"));
        bench.build();
        const fs::path file = ownItems(bench.cacheRoot).at(0).path();
        const std::string intact = readFile(file, limits::cacheEntryBytes);
        std::string flipped = intact;
        flipped[flipped.size() / 2] ^= 1;
        const std::string another(asText(encodeEntry(entryNamed("another"))));
        for (const std::string& damaged : {std::string(), intact.substr(0, intact.size() / 2), flipped, another}) {
            writeFileAtomically(file, asBytes(damaged));
            QCOMPARE(statesIn(bench.cacheRoot), "damaged");
            bench.restart();
            const BuildResult result = bench.build();
            QCOMPARE(outcomeOf(result), "miss 1");
            KP_CONTAINS(join(result.missReasons, "; "), "damaged");
            bench.restart();
            QCOMPARE(outcomeOf(bench.build()), "hit 1");
            QCOMPARE(ownItems(bench.cacheRoot).size(), 1U);
        }
    }

    void findsAnEntryBesideDamagedOnes() {
        Workbench bench(markedSource("#include \"a.h\""));
        std::string lastId;
        for (const char* value : {"1", "2", "3", "4"}) {
            bench.sandbox.write("a.h", std::string("#define VALUE ") + value);
            lastId = bench.build().build->id;
        }
        for (const CacheItem& entry : ownItems(bench.cacheRoot)) {
            if (entry.id != lastId)
                fs::resize_file(entry.path(), 100);
        }
        bench.restart();
        QCOMPARE(outcomeOf(bench.build()), "hit 4");
    }

    void onlyWarnsOfARootThatCannotBeWritten() {
        Workbench bench(markedSource("#define VALUE 1"));
        bench.cacheRoot = bench.sandbox.write("a file", "") / "cache";
        bench.restart();
        const BuildResult result = bench.build();
        QCOMPARE(outcomeOf(result), "miss 1");
        KP_CONTAINS(formatDiagnostic(result.diagnostics.at(0)), "warning: The build was not saved in the cache");
        QCOMPARE(outcomeOf(bench.build()), "hit 1");
    }

    void onlyWarnsOfAFullDisk() {
        Workbench bench(markedSource("#define VALUE 1"));
        const BuildResult result = [&] {
            const ScopedFileSizeLimit limit(1000);
            return bench.build();
        }();
        QCOMPARE(outcomeOf(result), "miss 1");
        KP_CONTAINS(formatDiagnostic(result.diagnostics.at(0)), "warning: The build was not saved in the cache");
        QVERIFY(listFolder(listKeyFolders(bench.cacheRoot).at(0)).empty());
        bench.restart();
        QVERIFY(bench.build().diagnostics.empty());
        QCOMPARE(ownItems(bench.cacheRoot).size(), 1U);
    }

    void leavesTheCacheAloneWhenOffOrOnAnError() {
        Workbench bench(markedSource("#define VALUE 1"));
        QCOMPARE(outcomeOf(bench.builder->build(bench.request, CachePolicy::Off, {})), "off 1");
        bench.request.source = "mistake";
        QVERIFY(!bench.build().build);
        QVERIFY(!fs::exists(bench.cacheRoot));
    }

    void keepsTheLatestUsedInMemory() {
        const Sandbox sandbox;
        Cache cache(sandbox.folder(), 250);
        cache.store(entryNamed("a", 100));
        cache.store(entryNamed("b", 100));
        QCOMPARE(levelOf(cache, "a"), "memory");
        cache.store(entryNamed("c", 100));
        QCOMPARE(levelOf(cache, "a"), "memory");
        QCOMPARE(levelOf(cache, "b"), "disk");
        cache.store(entryNamed("too large for memory", 300));
        QCOMPARE(levelOf(cache, "b"), "memory");
        QCOMPARE(levelOf(cache, "too large for memory"), "disk");
        purgeAll(sandbox.folder());
        QCOMPARE(levelOf(cache, "b"), "miss");
    }

    void smallEntriesDoNotPileUpInMemory() {
        const Sandbox sandbox;
        Cache cache(sandbox.folder());
        for (std::size_t number = 0; number <= Cache::mostEntriesInMemory; ++number)
            cache.store(entryNamed(std::to_string(number), 1));
        QCOMPARE(levelOf(cache, "1"), "memory");
        QCOMPARE(levelOf(cache, "0"), "disk");
    }

    void callsAnEntryStaleWhileItsFilesDiffer() {
        Workbench bench(markedSource("#include \"a.h\""));
        bench.sandbox.write("main.cu", bench.request.source);
        bench.sandbox.write("a.h", "#define VALUE 1");
        bench.build();
        QCOMPARE(statesIn(bench.cacheRoot), "ok");
        bench.sandbox.write("a.h", "#define VALUE 2");
        KP_CONTAINS(ownItems(bench.cacheRoot).at(0).problem, "a.h");
        bench.build();
        QCOMPARE(statesIn(bench.cacheRoot), "ok stale");
        bench.sandbox.write("main.cu", "");
        QCOMPARE(statesIn(bench.cacheRoot), "stale stale");
    }

    void filtersByEveryCondition() {
        using std::chrono::hours;
        const Sandbox sandbox;
        Cache cache(sandbox.folder());
        cache.store(entryNamed("Saxpy"));
        cache.store(entryNamed("reduce"));
        const fs::path older = entryPath(sandbox.folder(), entryNamed("reduce").head);
        fs::last_write_time(older, fs::last_write_time(older) - hours(48));
        const auto matching = [&](const CacheFilter& filter) {
            std::string names;
            for (const CacheItem& entry : ownItems(sandbox.folder()))
                names += ItemMatcher(filter, secondsSinceEpoch()).matches(entry) ? entry.kernels.at(0) + ';' : "";
            return names;
        };
        QCOMPARE(matching({}), "Saxpy;reduce;");
        QCOMPARE(matching({.name = "sAX", .target = "sm_90"}), "Saxpy;");
        QCOMPARE(matching({.name = "sAX", .target = "sm_80"}), "");
        QCOMPARE(matching({.state = EntryState::Damaged}), "");
        QCOMPARE(matching({.name = entryId(entryNamed("reduce").head.key, {}).substr(0, 6)}), "reduce;");
        QCOMPARE(matching({.unusedFor = hours(24)}), "reduce;");
        QCOMPARE(levelOf(cache, "reduce"), "memory");
        QCOMPARE(matching({.unusedFor = hours(24)}), "");
    }

    void purgesOnlyWhatIsItsOwn() {
        const Sandbox sandbox;
        Cache cache(sandbox.folder());
        cache.store(entryNamed("a"));
        cache.store(entryNamed("b"));
        const fs::path shared = keyFolder(sandbox.folder(), entryNamed("a").head.key);
        for (const char* name : {"notes.txt", ".kernelpad-young.tmp", ".kernelpad-old.tmp"})
            writeFileAtomically(shared / name, {});
        fs::last_write_time(shared / ".kernelpad-old.tmp", fs::last_write_time(shared) - std::chrono::hours(2));

        const PurgeOutcome report = purgeAll(sandbox.folder());
        QVERIFY(report.removed == 2 && report.failures.empty());
        QVERIFY(listKeyFolders(sandbox.folder()) == std::vector{shared});
        QVERIFY(fs::exists(shared / "notes.txt") && fs::exists(shared / ".kernelpad-young.tmp"));
        QCOMPARE(listFolder(shared).size(), 2U);
    }

    /// The sample is never made again: users' caches hold files like it.
    void readsAnEntryOfVersion1() {
        const std::vector<CacheItem> entries = ownItems(repositoryFile("tests/samples/cache-v1"));
        QCOMPARE(entries.size(), 1U);
        QVERIFY2(entries[0].state != EntryState::Damaged, entries[0].problem.c_str());
        QCOMPARE(join(entries[0].kernels, " "), "shade<2>");

        const Build build = fromCacheEntry(readEntry(entries[0].path()));
        QCOMPARE(build.id, entries[0].id);
        QCOMPARE(build.target.name(), "sm_90");
        QCOMPARE(build.options.defines.at(0).toString(), "VALUE=1");
        QCOMPARE(build.headers.at(0).filename(), "pixel.h");
        QCOMPARE(build.diagnostics.at(0).line, 4);
        QCOMPARE(outcomeOf({.target = build.target, .build = std::make_shared<Build>(build)}), "off 1");
        const Kernel& kernel = build.kernels.at(0);
        QCOMPARE(signatureOf(kernel), "shade<2>(int* out, Pixel pixel)");
        QCOMPARE(kernel.parameters.at(1).type.members.at(0).type.enumerators.at(1).name, "Green");
        QCOMPARE(kernel.parameters.at(1).type.members.at(1).bitWidth, 5U);
        QCOMPARE(kernel.traits.maxBlock.value_or(Dim3{}).x, 128U);
        QVERIFY(kernel.resources.value_or(KernelResources{}).registers > 0);
    }
};

KP_TEST(CacheStoreTest)

} // namespace kp::test

#include "store_test.moc"
