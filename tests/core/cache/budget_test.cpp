#include "core/base/shared_files.h"
#include "core/base/units.h"
#include "core/cache/budget.h"
#include "core/cache/journal.h"
#include "core/cache/layout.h"
#include "core/cache/usage.h"
#include "core/compile/build_history.h"
#include "tests/core/cache/plain_entries.h"
#include "tests/support/checks.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

#include <sys/stat.h>

#include <random>
#include <thread>

namespace kp::test {

class CacheBudgetTest : public QObject {
    Q_OBJECT

    std::optional<Sandbox> m_sandbox;
    fs::path m_root;
    fs::file_time_type m_clock;

    fs::path fileOf(const std::string& name) const { return entryPath(m_root, entryNamed(name).head); }

    /// Each is then dated a second after the last, since file times may not tell two quick stores apart.
    void store(const std::string& name, std::size_t bytes = 10) {
        Cache(m_root).store(entryNamed(name, bytes));
        fs::last_write_time(fileOf(name), m_clock += std::chrono::seconds(1));
    }

    void storeMany(int from, int to) {
        for (int index = from; index < to; ++index)
            store(std::to_string(index));
    }

    std::string names() const {
        std::vector<std::string> all;
        for (const CacheItem& item : ownItems(m_root))
            all.push_back(item.kernels.at(0));
        std::sort(all.begin(), all.end());
        return join(all, " ");
    }

    CacheItem itemNamed(const std::string& name) const {
        const std::vector<CacheItem> items = ownItems(m_root);
        return *std::find_if(items.begin(), items.end(), [&](const auto& each) { return each.path() == fileOf(name); });
    }

    fs::path leaveTemporaryFile(const fs::path& folder, std::chrono::minutes age) const {
        fs::path file = m_sandbox->write(folder / fmt::format(".kernelpad-{}.tmp", age.count()), "half");
        fs::last_write_time(file, fs::file_time_type::clock::now() - age);
        return file;
    }

private Q_SLOTS:
    void init() {
        m_root = m_sandbox.emplace().cacheRoot();
        m_clock = fs::file_time_type::clock::now() - std::chrono::hours(5);
    }

    void evictsTheLeastRecentlyUsed() {
        QVERIFY(readBudget(m_root) == CacheBudget());
        QCOMPARE(setBudget(m_root, {.bytes = 0, .entries = 3}), 0U);
        for (const char* name : {"a", "b", "c"})
            store(name);
        Cache cache(m_root);
        QCOMPARE(levelOf(cache, "a"), "disk");
        store("d");
        QCOMPARE(names(), "a c d");
        QCOMPARE(setBudget(m_root, {.bytes = 0, .entries = 1}), 2U);
        QCOMPARE(names(), "a");
        QCOMPARE(readUsage(m_root).evictions, 3U);
        QCOMPARE(listKeyFolders(m_root).size(), 1U);
    }

    void keepsABudgetInBytesButNeverEvictsWhatItJustStored() {
        setBudget(m_root, {.bytes = 25'000, .entries = 0});
        for (const char* name : {"a", "b", "c"})
            store(name, 10'000);
        QCOMPARE(names(), "b c");
        m_clock += std::chrono::hours(10);
        store("from the future");
        store("huge", 30'000);
        QCOMPARE(names(), "huge");
    }

    void sparesPinnedEntries() {
        setBudget(m_root, {.bytes = 0, .entries = 2});
        store("a");
        setPinned(itemNamed("a"), true);
        store("b");
        store("c");
        QCOMPARE(names(), "a c");
        QVERIFY(readPins(m_root) == std::vector{itemNamed("a").id} && itemNamed("a").isPinned);
        setPinned(itemNamed("a"), false);
        store("d");
        QCOMPARE(names(), "c d");
        CacheItem foreign = itemNamed("c");
        foreign.tool = Tool::CuPy;
        KP_REFUSES(setPinned(foreign, true), "Only Kernelpad's own");
    }

    /// Every scan sweeps, so a file that is put back after each store counts the scans.
    void seldomListsALargeCacheAndStillKeepsItsBudget() {
        setBudget(m_root, {.bytes = 0, .entries = 600});
        storeMany(0, 600);
        int scans = 0;
        for (int index = 600; index < 800; ++index) {
            const fs::path bait = leaveTemporaryFile(upkeepFolder(m_root), std::chrono::hours(2));
            store(std::to_string(index));
            scans += fs::exists(bait) ? 0 : 1;
            QVERIFY(!fs::exists(fileOf(std::to_string(index - 600))) &&
                    fs::exists(fileOf(std::to_string(index - 539))));
        }
        QVERIFY2(scans >= 2 && scans <= 5, std::to_string(scans).c_str());
    }

    void evictsNothingByTheSizeLogAlone() {
        setBudget(m_root, {.bytes = 0, .entries = 100});
        storeMany(0, 100);
        for (int index = 50; index < 100; ++index)
            fs::remove(fileOf(std::to_string(index)));
        storeMany(100, 150);
        QCOMPARE(readUsage(m_root).evictions, 0U);
        store("one too many");
        QCOMPARE(ownItems(m_root).size(), 100U);
    }

    void survivesAnySizeLog() {
        setBudget(m_root, {.bytes = 0, .entries = 50});
        storeMany(0, 50);
        const fs::path sizeLog = upkeepFolder(m_root) / "ledger";
        const std::vector<std::function<void()>> mishaps{[] {}, [&] { m_sandbox->write(sizeLog, "KPJ\1 nonsense"); },
                                                         [&] { ::mkfifo(sizeLog.c_str(), 0600); },
                                                         [&] { fs::create_directories(sizeLog / "inside"); }};
        int next = 50;
        for (const auto& mishap : mishaps) {
            fs::remove(sizeLog);
            mishap();
            store(std::to_string(next++));
            QCOMPARE(ownItems(m_root).size(), 50U);
        }
    }

    void evictsNothingUnderADamagedBudget() {
        setBudget(m_root, {.bytes = 0, .entries = 1});
        fs::resize_file(upkeepFolder(m_root) / "budget", 20);
        storeMany(0, 2);
        QVERIFY(readBudget(m_root) == (CacheBudget{0, 0}));
        QCOMPARE(names(), "0 1");
    }

    void keepsTheBudgetAmongManyWriters() {
        setBudget(m_root, {.bytes = 0, .entries = 10});
        std::atomic<int> warnings = 0;
        std::vector<std::jthread> writers;
        writers.reserve(4);
        for (int writer = 0; writer < 4; ++writer) {
            writers.emplace_back([&, writer] {
                for (int index = 0; index < 25; ++index)
                    warnings += Cache(m_root).store(entryNamed(fmt::format("{}-{}", writer, index))) ? 1 : 0;
            });
        }
        writers.clear();
        QCOMPARE(warnings, 0);
        QCOMPARE(ownItems(m_root).size(), 10U);
        QVERIFY(readUsage(m_root).misses == 100 && readUsage(m_root).evictions == 90);
    }

    void neitherHitsNorStoresDependOnTheLock() {
        store("a");
        const FolderLock held(entriesFolder(m_root), {});
        QVERIFY(held.mayProceed() && !FolderLock(entriesFolder(m_root), {}).mayProceed());
        store("b");
        Cache cache(m_root);
        QCOMPARE(levelOf(cache, "b"), "disk");
    }

    void countsHitsInAFileThatStaysSmall() {
        store("a");
        Cache cache(m_root);
        for (int hit = 0; hit < 3000; ++hit)
            levelOf(cache, "a");
        const fs::path file = upkeepFolder(m_root) / "usage";
        QVERIFY(fs::file_size(file) < 40'000);
        appendToFile(file, asBytes("KPJ\1 cut"));
        levelOf(cache, "a");
        const CacheUsage usage = readUsage(m_root);
        QVERIFY(usage.hits == 3001 && usage.misses == 1 && usage.millisecondsSaved == 3001 * 25);
        resetUsage(m_root);
        QCOMPARE(readUsage(m_root).hits, 0U);
    }

    void losesOnlyTheDamagedRecordOfAJournal() {
        const fs::path file = m_root / "journal";
        for (const std::uint64_t value : {1, 2, 3})
            Journal(file).append(recordOf(value));
        const std::string intact = m_sandbox->read(file);
        for (std::size_t bit = intact.size() / 3 * 8; bit < intact.size() / 3 * 16; ++bit) {
            std::string flipped = intact;
            flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ (1 << (bit % 8)));
            m_sandbox->write(file, flipped);
            QVERIFY(Journal(file).readAll<std::uint64_t>() == (std::vector<std::uint64_t>{1, 3}));
        }
    }

    void readsTheEndOfALongJournalWhateverItsRecordsLengths() {
        const Journal journal(m_sandbox->write(m_root / "journal", ""));
        std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): seeded so as to repeat.
        std::vector<Bytes> written;
        for (std::uint64_t bytes = 0; bytes < Journal::readLimitBytes * 5 / 4; bytes += written.back().size())
            written.emplace_back(random() % (1U << (random() % 19)), static_cast<std::uint8_t>(written.size()));
        QVERIFY(journal.rewrite(written));
        std::size_t first = written.size();
        for (std::uint64_t bytes = 0; (bytes += Journal::frame(written[first - 1]).size()) <= Journal::readLimitBytes;)
            --first;
        std::vector<Bytes> found;
        QVERIFY(journal.read([&](ByteView body) { found.emplace_back(body.begin(), body.end()); }));
        QVERIFY(std::ranges::equal(found, std::span(written).subspan(first)));
        fs::resize_file(m_root / "journal", fs::file_size(m_root / "journal") - 1);
        QVERIFY(!journal.read([](ByteView /*body*/) {}));
    }

    void admitsWhenItHasForgottenAnEviction() {
        std::vector<std::string> ids;
        ids.reserve(30'000);
        for (int index = 0; index < 30'000; ++index)
            ids.push_back(fmt::format("{:016x}{:016x}", index, 0));
        noteEvictions(m_root, ids);
        QVERIFY(removalOf(m_root, ids.back(), {}) == RemovalCause::Evicted);
        QVERIFY(removalOf(m_root, ids.front(), {}) == RemovalCause::Unknown);
        QVERIFY(removalOf(m_root, ids.back(), std::chrono::seconds(secondsSinceEpoch() + 1)) == RemovalCause::Purged);
    }

    void sweepsOnlyAbandonedTemporaryFiles() {
        store("a");
        const fs::path folder = fileOf("a").parent_path();
        const fs::path young = leaveTemporaryFile(folder, std::chrono::minutes(50));
        const fs::path notes = m_sandbox->write(folder / "notes.tmp", "mine");
        fs::last_write_time(notes, m_clock);
        const fs::path outside = leaveTemporaryFile("elsewhere", std::chrono::hours(2));
        fs::create_directory_symlink(outside.parent_path(),
                                     fileOf("a").parent_path().parent_path() / std::string(30, '0'));
        leaveTemporaryFile(folder, std::chrono::minutes(70));
        leaveTemporaryFile(fileOf("never stored").parent_path(), std::chrono::minutes(70));
        QCOMPARE(sweepCache(m_root), 2U);
        QVERIFY(fs::exists(young) && fs::exists(notes) && fs::exists(outside));
        QVERIFY(listKeyFolders(m_root) == std::vector{folder});

        const fs::path later = leaveTemporaryFile(folder, std::chrono::minutes(70));
        store("b");
        QVERIFY(!fs::exists(later));
    }

    void readsSizes() {
        QCOMPARE(parseBytes("2GB"), 2'000'000'000U);
        QCOMPARE(parseBytes("1.5 KiB"), 1536U);
        QCOMPARE(parseBytes("3m"), 3U << 20U);
        QCOMPARE(parseBytes("0"), 0U);
        for (const char* text : {"", "GB", "-1", "2 apples", "nan", "inf", "0.2", "1iB", "99999999999TB"})
            KP_REFUSES(parseBytes(text), "is not a size");
    }

    /// The sample is never made again: users' caches hold files like these.
    void readsTheFilesOfVersion1() {
        fs::copy(repositoryFile("tests/samples/cache-upkeep-v1"), m_root, fs::copy_options::recursive);
        QVERIFY(readBudget(m_root) == (CacheBudget{5'000'000, 2}));
        const CacheUsage usage = readUsage(m_root);
        QVERIFY(usage.hits == 1 && usage.misses == 3 && usage.evictions == 1 && usage.millisecondsSaved > 0);
        QCOMPARE(Journal(upkeepFolder(m_root) / "ledger").readAll<std::uint64_t>().at(0), 2U);

        const BuildHistory history(m_root);
        const std::vector<BuildInputs> builds = buildsOf(history, "/tmp/sample/fill.cu");
        QCOMPARE(builds.size(), 3U);
        QCOMPARE(join(describeDifferences(builds[0], builds[2]), "; "), "BLOCK 64 -> 256; fast math on");
        QCOMPARE(builds[0].headers.at(0).path, "/tmp/sample/common.cuh");
        QVERIFY(history.pathsOf(builds[0].sourceHash, 4) == std::vector{builds[0].sourcePath});
        const auto idOf = [](const BuildInputs& build) { return EntryName::parse(build.entryFileName).value().id; };
        QVERIFY(readPins(m_root) == std::vector{idOf(builds[0])});
        QVERIFY(removalOf(m_root, idOf(builds[1]), builds[1].builtAt) == RemovalCause::Evicted);
    }
};

KP_TEST(CacheBudgetTest)

} // namespace kp::test

#include "budget_test.moc"
