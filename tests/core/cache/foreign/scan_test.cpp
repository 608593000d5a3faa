#include "core/base/limits.h"
#include "core/base/sha256.h"
#include "core/cache/budget.h"
#include "tests/core/cache/foreign/home_with_caches.h"
#include "tests/core/cache/plain_entries.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <set>

#include <fcntl.h>
#include <sys/stat.h>

namespace kp::test {
namespace {

using enum Tool;

ScanChanges scanOnce(CacheScanner& scanner) {
    ScanChanges all;
    scanner.scan([&](const ScanChanges& changes) {
        all.items.insert(all.items.end(), changes.items.begin(), changes.items.end());
        all.gone.insert(all.gone.end(), changes.gone.begin(), changes.gone.end());
        all.notices.insert(all.notices.end(), changes.notices.begin(), changes.notices.end());
    });
    return all;
}

void writeCopies(const HomeWithCaches& home, const fs::path& folder, int count) {
    const std::string entry = home.read(HomeWithCaches::placeOf(CuPy) / cupyName);
    for (int index = 0; index < count; ++index)
        home.write(folder / fmt::format("{:040x}.cubin", index), entry);
}

} // namespace

class CacheScanTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void findsTheCachesBelowAFolder() {
        const HomeWithCaches home;
        // Only their place shows whose PyCUDA's entries are.
        const std::string expected = replaceAll(describe(listItems(home.allRoots())), "pycuda", "loose");
        const std::string found = describe(home.list(""));
        for (const std::string_view line : splitLines(expected))
            KP_CONTAINS(found, line);
        QCOMPARE(splitLines(found).size(), splitLines(expected).size());
    }

    void listsAnItemUnderTwoRootsOnce() {
        const HomeWithCaches home;
        fs::create_directory_symlink(home.path(".cupy/kernel_cache"), home.path("../alias"));
        std::vector<CacheRoot> roots = home.allRoots();
        const std::size_t count = listItems(roots).size();
        for (const fs::path& more : {fs::path(), fs::path("../alias"), fs::path(".nv/ComputeCache/5"),
                                     fs::path(".triton"), ".triton/cache" / fs::path(tritonKey)})
            roots.insert(roots.begin(), {home.path(more)});
        const std::vector<CacheItem> items = listItems(roots);
        QCOMPARE(items.size(), count);
        QCOMPARE(planAll(items).items.size(), count);
    }

    void followsNoLinkAndWaitsForNoPipe() {
        const HomeWithCaches home;
        const std::size_t count = home.list(".triton").size();
        const fs::path cache = home.path(".triton/cache");
        fs::create_directory_symlink(cache / tritonKey, cache / std::string(52, 'L'));
        fs::create_directory_symlink(home.path(), cache / "loop");
        fs::create_symlink("/dev/zero", cache / "zero.cubin");
        QCOMPARE(::mkfifo((cache / "pipe.cubin").c_str(), 0600), 0);
        fs::remove(cache / tritonKey / "double_all.cubin");
        QCOMPARE(::mkfifo((cache / tritonKey / "double_all.cubin").c_str(), 0600), 0);
        const auto items = home.list(".triton");
        QCOMPARE(items.size(), count);
        QCOMPARE(itemAt(items, tritonKey).problem, "double_all.cubin is missing.");
    }

    void readsOnlyTheStartOfAHugeFile() {
        const HomeWithCaches home;
        constexpr std::uint64_t terabyte = 1ULL << 40U;
        fs::resize_file(home.write("../big/zeros.cubin", ""), terabyte);
        fs::resize_file(home.write("../big/padded.cubin", home.cubin), terabyte);
        const auto items = home.list("../big");
        QCOMPARE(describe(items), "loose damaged\nloose ok");
        QCOMPARE(items.at(0).bytes, terabyte);
        QVERIFY(readContents(itemAt(items, "padded")).binaries.empty());
    }

    void saysWhereTheSearchEnds() {
        const HomeWithCaches home;
        fs::path deep = "../deep";
        for (unsigned depth = 0; depth < limits::searchDepth; ++depth)
            deep /= "down";
        home.write(deep / "found.cubin", home.cubin);
        home.write(deep / "down/missed.cubin", home.cubin);
        std::vector<std::string> notices;
        QCOMPARE(listItems({{home.path("../deep")}}, &notices).size(), 1U);
        KP_CONTAINS(join(notices, "\n"), "were not searched");
    }

    void leavesAccessTimesAlone() {
        const HomeWithCaches home;
        const fs::path file = home.list(HomeWithCaches::placeOf(CudaCore)).at(0).path();
        const std::array<timespec, 2> longAgo{{{1000, 0}, {2000, 0}}};
        QCOMPARE(::utimensat(AT_FDCWD, file.c_str(), longAgo.data(), 0), 0);
        QCOMPARE(home.list(HomeWithCaches::placeOf(CudaCore)).at(0).lastUsedAt, 2000);
        struct stat status {};
        QCOMPARE(::stat(file.c_str(), &status), 0);
        QCOMPARE(status.st_atime, 1000);
    }

    void reportsOnlyWhatChanged() {
        const HomeWithCaches home;
        CacheScanner scanner(home.allRoots());
        QVERIFY(scanner.mayHaveChanged());
        const ScanChanges first = scanOnce(scanner);
        QVERIFY(!scanner.mayHaveChanged());
        QVERIFY(scanOnce(scanner).items.empty());

        const fs::path added = home.write(".cache/cuda-python/program-cache/entries/c5/" + std::string(62, 'd'), "");
        QVERIFY(scanner.mayHaveChanged());
        const std::vector<CacheItem> halfWritten = scanOnce(scanner).items;
        QCOMPARE(describe(halfWritten), "cuda-core damaged");
        home.write(added, home.cubin);
        QVERIFY(scanner.mayHaveChanged());
        const std::vector<CacheItem> written = scanOnce(scanner).items;
        QCOMPARE(describe(written), "cuda-core ok sm_90 inc");
        QCOMPARE(written.at(0).id, halfWritten.at(0).id);

        const fs::path removed = itemAt(first.items, "cache/" + tritonKey).path();
        fs::remove_all(removed);
        QVERIFY(scanner.mayHaveChanged());
        const ScanChanges last = scanOnce(scanner);
        QVERIFY(last.items.empty() && last.gone == std::vector{removed});
    }

    void followsPinsAndSourcesOfOurOwnEntries() {
        const HomeWithCaches home;
        const fs::path root = home.path("../ours");
        CacheScanner scanner({{root, Kernelpad}});
        QVERIFY(scanOnce(scanner).notices.empty() && !scanner.mayHaveChanged());
        for (const char* name : {"a", "b"}) {
            CacheEntry entry = entryNamed(name);
            entry.head.dependencies = {{home.write(fmt::format("{}.h", name), "1"), sha256Hex("1")}};
            Cache(root).store(entry);
        }
        QVERIFY(scanner.mayHaveChanged());
        QCOMPARE(scanOnce(scanner).items.size(), 2U);
        home.write("a.h", "22");
        const std::vector<CacheItem> stale = scanOnce(scanner).items;
        QCOMPARE(describe(stale), "kernelpad stale sm_90 a");
        setPinned(stale.at(0), true);
        QVERIFY(scanner.mayHaveChanged());
        QVERIFY(scanOnce(scanner).items.at(0).isPinned);
        home.write("a.h", "1");
        QCOMPARE(describe(scanOnce(scanner).items), "kernelpad ok sm_90 a");
    }

    void listsTheMostRecentlyUsedFirst() {
        const HomeWithCaches home;
        writeCopies(home, "../many", 300);
        int index = 0;
        for (const fs::directory_entry& file : listFolder(home.path("../many")))
            fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(++index % 7));
        const std::vector<CacheItem> items = home.list("../many");
        QCOMPARE(items.size(), 300U);
        const auto isOutOfOrder = [](const CacheItem& left, const CacheItem& right) {
            return std::tie(right.lastUsedAt, left.id) >= std::tie(left.lastUsedAt, right.id);
        };
        QVERIFY(std::adjacent_find(items.begin(), items.end(), isOutOfOrder) == items.end());
    }

    void listsEachEntryOnceWhereManyThreadsRead() {
        const HomeWithCaches home;
        const fs::path numba = HomeWithCaches::placeOf(Numba) / ("project_" + hex40);
        writeCopies(home, "../mixed", 300);
        for (int index = 0; index < 300; ++index) {
            for (const char* ending : {".nbi", ".1.nbc"})
                home.write(fmt::format("../mixed/mine.bump-{}.py311{}", index, ending),
                           home.read(numba / (std::string("mine.bump-9.py311") + ending)));
            // It has the name of an entry of Triton's, and is searched once it proves to be none.
            home.write(fmt::format("../mixed/{:064x}/inner/loose.cubin", index), home.cubin);
        }
        CacheScanner scanner({{home.path("../mixed")}});
        std::map<Tool, std::set<std::string>> paths;
        const std::vector<CacheItem> items = scanOnce(scanner).items;
        for (const CacheItem& item : items)
            paths[item.tool].insert(item.relativePath);
        QCOMPARE(items.size(), 900U);
        QVERIFY(paths[CuPy].size() == 300 && paths[Numba].size() == 300 && paths[Loose].size() == 300);
        QVERIFY(!contains(describe(items), "damaged") && !scanner.mayHaveChanged());

        const fs::path gone = home.path(fmt::format("../mixed/{:064x}/inner/loose.cubin", 150));
        fs::remove(gone);
        QVERIFY(scanner.mayHaveChanged());
        const ScanChanges later = scanOnce(scanner);
        QVERIFY(later.items.empty() && later.gone == std::vector{gone});
    }

    void carriesOnAfterAStop() {
        const HomeWithCaches home;
        writeCopies(home, "../many", 1000);
        CacheScanner scanner({{home.path("../many")}});
        std::stop_source stop;
        std::size_t count = 0;
        const auto stopAtOnce = [&](const ScanChanges& changes) {
            count += changes.items.size();
            stop.request_stop();
        };
        KP_REFUSES(scanner.scan(stopAtOnce, stop.get_token()), "Stopped");
        QVERIFY(count > 0 && count < 1000 && scanner.mayHaveChanged());
        QCOMPARE(count + scanOnce(scanner).items.size(), 1000U);
    }
};

KP_TEST(CacheScanTest)

} // namespace kp::test

#include "scan_test.moc"
