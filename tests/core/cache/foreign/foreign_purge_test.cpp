#include "core/cache/budget.h"
#include "core/cache/query.h"
#include "tests/core/cache/foreign/home_with_caches.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace kp::test {
namespace {

using enum Tool;

const fs::path tritonEntry = HomeWithCaches::placeOf(Triton) / tritonKey;

/// Makes permissions bind this thread even where the tests run as root.
class WithoutPrivileges {
public:
    WithoutPrivileges() {
        ::syscall(SYS_capget, &m_header, m_former.data());
        auto lowered = m_former;
        lowered[0].effective = 0;
        ::syscall(SYS_capset, &m_header, lowered.data());
    }
    WithoutPrivileges(const WithoutPrivileges&) = delete;
    WithoutPrivileges& operator=(const WithoutPrivileges&) = delete;
    ~WithoutPrivileges() { ::syscall(SYS_capset, &m_header, m_former.data()); }

private:
    __user_cap_header_struct m_header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, 2> m_former{};
};

/// As a faulty caller might plan: every item, whatever the listing said of it.
PurgePlan recklessPlan(std::vector<CacheItem> items) {
    std::erase_if(items, [](const CacheItem& item) { return item.tool == Loose; });
    for (CacheItem& item : items)
        item.isPurgeable = true;
    const auto kept = std::make_shared<const std::vector<CacheItem>>(std::move(items));
    return {.items = selectAll(*kept), .owner = kept};
}

PurgeOutcome purgeOne(const CacheItem& item) {
    return purge(planPurge({&item}, {&item}, Chosen::OneByOne));
}

std::string filesLeftIn(const HomeWithCaches& home) {
    std::vector<std::string> files;
    for (const auto& node : home.snapshot()) {
        if (fs::is_regular_file(home.path(node.first)) && !contains(node.first, "/upkeep/"))
            files.push_back(node.first);
    }
    return join(files, "\n");
}

} // namespace

class CachePurgeTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void removesEveryEntryAndNothingElse() {
        const HomeWithCaches home;
        const std::vector<CacheRoot> roots = home.allRoots();
        const auto items = listItems(roots);
        const PurgePlan plan = planAll(items);
        QVERIFY(plan.kept.empty() && plan.needsWorkersStopped);
        KP_CONTAINS(join(plan.warnings, " "), "Every CUDA program");
        const std::uint64_t sharedSource = fs::file_size(home.path(".cache/warp/1.0.2/gen/wp_old.cu"));
        std::size_t done = 0;
        const PurgeOutcome outcome = purge(plan, [&](std::size_t count) { done = count; });
        QCOMPARE(join(outcome.failures, "\n"), "");
        QCOMPARE(outcome.removed, items.size());
        QCOMPARE(done, items.size());
        QCOMPARE(outcome.bytes, plan.amounts.all.bytes + sharedSource);
        const std::vector<std::string> left{".cache/cuda-python/program-cache/tmp/entry-x1",
                                            ".cache/torch/kernels/erf_arch9.0_nvrtc12.8_sass_5120_" + hex40 + "_tmp_77",
                                            ".cache/warp/1.20.1/wp_new_bb02a99/wp_new_bb02a99.cpp",
                                            ".cache/warp/1.20.1/wp_new_bb02a99/wp_new_bb02a99.cpuddf7eea2.o",
                                            ".cache/warp/1.20.1/wp_new_c0ffee1_p77_t5/wp_new_c0ffee1.sm90.cubin",
                                            ".cupy/kernel_cache/tmpk3x9a_q1",
                                            ".deep_gemm/tmp/77-abc/kernel.cubin",
                                            ".triton/cache/" + std::string(52, 'H') + "/__triton_launcher.so",
                                            ".triton/override/" + tritonKey + "/double_all.ptx",
                                            "GPUSimulators/__init__.py",
                                            "GPUSimulators/cuda/SWE2D_HLL.cu",
                                            "tmp/torchinductor_ada/ab/cab" + std::string(49, 'x') + ".py",
                                            "tmp/torchinductor_ada/locks/a.lock"};
        QCOMPARE(filesLeftIn(home), join(left, "\n"));
        for (const CacheRoot& root : roots)
            QVERIFY2(fs::is_directory(root.folder), root.folder.c_str());
        QVERIFY(!fs::exists(home.path(tritonEntry)) && fs::is_empty(home.path(".deep_gemm/cache")));
    }

    void removesOnlyTheFilesOfTheChosenEntry() {
        const HomeWithCaches home;
        for (const CacheItem& item : listItems(home.allRoots())) {
            if (item.tool == Driver || item.tool == Kernelpad)
                continue;
            std::vector<std::string> own;
            for (const fs::path& file : readContents(item).files)
                own.push_back(file.lexically_relative(home.path()));
            if (fs::is_directory(item.path()))
                own.push_back(item.path().lexically_relative(home.path()));
            std::sort(own.begin(), own.end());
            const Snapshot before = home.snapshot();
            QCOMPARE(purgeOne(item).removed, 1U);
            QCOMPARE(lostFrom(before, home.snapshot()), join(own, "\n"));
        }
    }

    void keepsWarpsSourceWhileATargetNeedsIt() {
        const HomeWithCaches home;
        const auto items = home.list(".cache/warp/1.0.2");
        purgeOne(items.at(0));
        QVERIFY(fs::exists(home.path(".cache/warp/1.0.2/gen/wp_old.cu")));
        purgeOne(items.at(1));
        QVERIFY(fs::is_empty(home.path(".cache/warp/1.0.2/gen")) && fs::is_empty(home.path(".cache/warp/1.0.2/bin")));
    }

    void purgesACopyOfACacheOrOfItsParent() {
        const HomeWithCaches home;
        int copies = 0;
        for (const char* place :
             {".cupy", ".cupy/kernel_cache", ".triton", ".triton/cache", ".deep_gemm", ".cache/warp",
              ".cache/warp/1.0.2", ".nv", ".nv/ComputeCache", ".cache/kernelpad", ".cache/numba", ".cache/cuda-python",
              ".cache/torch/kernels", "tmp/torchinductor_ada"}) {
            const std::string copy = fmt::format("../copy{}", ++copies);
            home.copy(place, copy);
            const auto items = home.list(copy);
            QVERIFY2(!items.empty() && purge(planAll(items)).removed == items.size(), place);
            QVERIFY2(fs::is_directory(home.path(copy)), place);
        }
    }

    void takesNothingFromAFolderThatIsNoCache_data() {
        QTest::addColumn<QString>("root");
        for (const char* root : {"", "..", ".cache", ".cache/torch", "tmp", "GPUSimulators", ".triton/override",
                                 "../tree", "../bare tree", "../downloads", "../project"})
            QTest::newRow(*root == '\0' ? "home" : root) << root;
    }

    void takesNothingFromAFolderThatIsNoCache() {
        QFETCH(QString, root);
        const HomeWithCaches home;
        for (const fs::path folder : {"", "../tree"}) {
            for (const Tool tool : {CuPy, PyCuda, Triton, Jiterator, Driver, FiniteVolumeGpu, CudaCore})
                home.copy(HomeWithCaches::placeOf(tool), folder / "");
            home.copy(".cache/numba/project_" + hex40, folder / "__pycache__");
        }
        home.write("../tree/.git/HEAD", "ref: main");
        for (const fs::path folder : {"../bare tree", "../downloads"}) {
            home.copy(HomeWithCaches::placeOf(CuPy) / cupyName, folder / cupyName);
            home.write(folder / (hex32 + ".cubin"), home.cubin);
        }
        for (const char* name : {"../bare tree/main.cu", "../bare tree/kernels.cuh", "../project/train.py"})
            home.write(name, "mine");
        for (int index = 0; index < 20; ++index)
            home.write(fmt::format("../downloads/paper{}.pdf", index), "mine");
        home.copy(".triton/cache", "../project/cache");

        const Snapshot before = home.snapshot();
        std::vector<std::optional<Tool>> words{std::nullopt};
        for (const auto& named : enumNames(Tool{})) {
            if (root != "../downloads") // Nothing there contradicts the user's word.
                words.emplace_back(named.first);
        }
        for (const std::optional<Tool>& word : words) {
            const auto items = home.list(root.toStdString(), word);
            QCOMPARE(planAll(items).items.size(), 0U);
            QCOMPARE(planAll(items).kept.empty(), items.empty());
            QCOMPARE(purge(recklessPlan(items)).removed, 0U);
        }
        QCOMPARE(lostFrom(before, home.snapshot()), "");
    }

    void takesTheUsersWordForWhatContentsCannotProve() {
        const HomeWithCaches home;
        for (const Tool tool : {PyCuda, FiniteVolumeGpu}) {
            const fs::path copy = ".." / fs::path(nameOf(tool));
            home.copy(HomeWithCaches::placeOf(tool), copy);
            const fs::path source = home.write(copy / fmt::format("real_{0}_{0}.cu", hex32), "__global__ void k() {}");
            QVERIFY(planAll(home.list(copy)).items.empty());
            QCOMPARE(purge(planAll(home.list(copy, tool))).removed, tool == PyCuda ? 3U : 1U);
            QVERIFY(fs::exists(source));
        }
    }

    void removesALooseBinaryOnlyByItself() {
        const HomeWithCaches home;
        const fs::path file = home.write("work/a.cubin", home.cubin);
        const auto items = home.list("work");
        KP_CONTAINS(planAll(items).kept.at(0), "1 loose binary stays");
        QVERIFY(selectDownTo(selectAll(items), 0).empty());
        QCOMPARE(purgeOne(items.at(0)).bytes, home.cubin.size());
        QVERIFY(!fs::exists(file));
    }

    void keepsAndReportsAnUnrelatedFile() {
        const HomeWithCaches home;
        const fs::path gemm = fs::path(".deep_gemm/cache") / deepGemmName;
        const std::vector<fs::path> notes{tritonEntry / "notes.json",
                                          tritonEntry / "mine/double_all.ttir",
                                          tritonEntry / "tuned.ttgir",
                                          ".cache/warp/1.4.2/wp_middle_4ad5711/notes.cu",
                                          gemm / "notes.txt",
                                          ".cupy/kernel_cache/notes.cu",
                                          ".nv/ComputeCache/5/9/notes.txt"};
        for (const fs::path& note : notes)
            home.write(note, "mine");
        const std::string failures = join(purge(planAll(listItems(home.allRoots()))).failures, "\n");
        for (const fs::path& note : notes)
            QCOMPARE(home.read(note), "mine");
        for (const char* name : {"'mine', 'notes.json', 'tuned.ttgir'", "'notes.cu'", "'notes.txt'"})
            KP_CONTAINS(failures, name);
        // DeepGEMM fails on a folder that has lost its kernel, so that entry stays whole.
        QCOMPARE(describe(listItems(home.allRoots())), "deepgemm ok sm_90 inc");
    }

    void trustsNoPathInMetadata() {
        const HomeWithCaches home;
        const fs::path precious = home.write("precious.cubin", home.cubin);
        home.write(tritonEntry / "__grp__double_all.json",
                   fmt::format("{{\"child_paths\": {{\"../../../precious.cubin\": \"{}\"}}}}", precious.string()));
        CacheItem item = itemAt(home.list(".triton/cache"), tritonKey);
        QCOMPARE(purgeOne(item).removed, 1U);
        item.tool = Loose;
        item.relativePath = "../../precious.cubin";
        KP_CONTAINS(purgeOne(item).failures.at(0), "not the name of a file");
        QVERIFY(fs::exists(precious));
    }

    void followsNoLinkThatIsSwappedIn() {
        const HomeWithCaches home;
        const PurgePlan plan = planAll(listItems(home.allRoots()));
        int count = 0;
        for (const fs::path& swapped : {tritonEntry, fs::path(".deep_gemm/cache"), fs::path(".cache/kernelpad/entries"),
                                        fs::path(".nv/ComputeCache/5"), fs::path(".cache/warp/1.0.2/gen"),
                                        ".cupy/kernel_cache" / fs::path(cupyName),
                                        fs::path("tmp/torchinductor_ada/triton/0") / tritonKey / "double_all.ptx"}) {
            const fs::path outside = home.path(fmt::format("../outside{}", ++count));
            fs::rename(home.path(swapped), outside);
            fs::create_symlink(outside, home.path(swapped));
        }
        Snapshot outside = home.snapshot();
        std::erase_if(
            outside, [](const auto& node) { return !node.first.starts_with("../") && !node.second.starts_with("->"); });
        KP_CONTAINS(join(purge(plan).failures, "\n"), "no longer the entry that was listed");
        QCOMPARE(lostFrom(outside, home.snapshot()), "");
    }

    void looksAgainAtWhatChangedSinceThePreview() {
        const HomeWithCaches home;
        const fs::path mended = HomeWithCaches::placeOf(CuPy) / cupyName;
        const std::string intact = home.read(mended);
        home.write(mended, "");
        const fs::path loose = home.write("work/kernel", home.cubin);
        const auto items = listItems(
            {{home.path(".cupy")}, {home.path("work")}, {home.path(".triton")}, {home.path(".cache/kernelpad")}});
        home.write(mended, intact);
        home.write(loose, "my notes");
        home.write(tritonEntry / "tmp.pid_77_abc/double_all.cubin", "");
        setPinned(itemAt(items, ".kpe"), true);
        const Snapshot before = home.snapshot();
        KP_CONTAINS(purgeOne(itemAt(items, cupyName)).failures.at(0), "written anew");
        KP_CONTAINS(purgeOne(itemAt(items, "work/kernel")).failures.at(0), "no longer");
        KP_CONTAINS(purgeOne(itemAt(items, tritonKey)).failures.at(0), "writing to it");
        KP_CONTAINS(purgeOne(itemAt(items, ".kpe")).failures.at(0), "pinned");
        KP_CONTAINS(planAll(home.list(".cache/kernelpad")).kept.at(0), "pinned");
        QCOMPARE(lostFrom(before, home.snapshot()), "");

        fs::remove(home.path(mended));
        const PurgeOutcome gone = purgeOne(itemAt(items, cupyName));
        QVERIFY(gone.removed == 0 && gone.failures.empty());
    }

    void removesTheComputeCacheWholeOrNotAtAll() {
        const HomeWithCaches home;
        const auto items = home.list(".nv/ComputeCache");
        const Snapshot before = home.snapshot();
        const PurgePlan part = planPurge(selectAll(items), {&items[0], &items[1]}, Chosen::OneByOne);
        QVERIFY(part.items.empty() && !part.needsWorkersStopped);
        KP_CONTAINS(part.kept.at(0), "2 entries stay: the driver's ComputeCache goes whole");
        KP_CONTAINS(purge(recklessPlan({items[0]})).failures.at(0), "5 entries that the preview did not show");
        QCOMPARE(lostFrom(before, home.snapshot()), "");

        std::stop_source stop;
        QCOMPARE(purge(
                     planAll(items), [&](std::size_t) { stop.request_stop(); }, stop.get_token())
                     .removed,
                 6U);
        QVERIFY(fs::is_empty(home.path(".nv/ComputeCache")));
    }

    void stopsBetweenTwoItems() {
        const HomeWithCaches home;
        std::stop_source stop;
        const PurgePlan plan = planAll(home.list(".triton"));
        QCOMPARE(purge(
                     plan, [&](std::size_t) { stop.request_stop(); }, stop.get_token())
                     .removed,
                 1U);
        QCOMPARE(describe(home.list(".triton")), "triton ok sm_90a double_all");
    }

    void leavesEveryEntryWholeOrGoneWhereverItIsStopped() {
        for (std::size_t count = 1, total = 2; count < total; count += 3) {
            const HomeWithCaches home;
            const PurgePlan plan = planAll(listItems(home.allRoots()));
            total = plan.items.size();
            std::stop_source stop;
            const auto stopInTime = [&](std::size_t done) {
                if (done >= count)
                    stop.request_stop();
            };
            const PurgeOutcome outcome = purge(plan, stopInTime, stop.get_token());
            QVERIFY(outcome.failures.empty() && outcome.removed >= count);
            const std::vector<CacheItem> left = listItems(home.allRoots());
            QCOMPARE(left.size(), total - outcome.removed);
            QVERIFY2(!contains(describe(left), "damaged"), describe(left).c_str());
            const auto driverEntries =
                std::count_if(left.begin(), left.end(), [](auto& each) { return each.tool == Driver; });
            QVERIFY(driverEntries == 6 || driverEntries == 0);
            QCOMPARE(purge(planAll(left)).removed, left.size());
        }
    }

    void reportsWhatItMayNotRemoveOrRead() {
        const HomeWithCaches home;
        const std::vector<fs::path> closed{home.path(tritonEntry), home.path(".nv/ComputeCache"),
                                           home.path(".deep_gemm/cache")};
        const PurgePlan plan = planAll(listItems(home.allRoots()));
        for (const fs::path& folder : closed)
            fs::permissions(folder, fs::perms::owner_read | fs::perms::owner_exec);
        fs::permissions(home.path(".cache/warp/1.4.2"), fs::perms::none);
        std::vector<std::string> notices;
        PurgeOutcome outcome;
        {
            const WithoutPrivileges asUser;
            listItems(home.allRoots(), &notices);
            outcome = purge(plan);
        }
        for (const fs::path& folder : {closed[0], closed[1], closed[2], home.path(".cache/warp/1.4.2")})
            fs::permissions(folder, fs::perms::owner_all);
        KP_CONTAINS(notices.at(0), "1.4.2: Permission denied");
        QCOMPARE(outcome.failures.size(), 4U);
        KP_CONTAINS(join(outcome.failures, "\n"), "__grp__double_all.json: Permission denied");
        const auto left = listItems(home.allRoots());
        QCOMPARE(left.size(), 9U);
        QCOMPARE(outcome.removed, plan.items.size() - left.size());
        QVERIFY(!contains(describe(left), "damaged"));
    }

    void choosesByFilterAndBySize() {
        const auto root = std::make_shared<const CacheRoot>();
        const auto item = [&](Tool tool, std::int64_t usedAt, bool isPinned = false) {
            return CacheItem{.id = "0abc",
                             .tool = tool,
                             .root = root,
                             .bytes = 10,
                             .lastUsedAt = usedAt,
                             .target = "sm_80, sm_90",
                             .kernels = {"Scale<float>"},
                             .sourceName = "/work/saxpy.cu",
                             .isPinned = isPinned,
                             .isPurgeable = true};
        };
        const std::vector<CacheItem> items{item(Kernelpad, 1, true), item(Driver, 2), item(CuPy, 3), item(Driver, 4),
                                           item(CuPy, 5)};
        QVERIFY(selectDownTo(selectAll(items), 50).empty());
        QVERIFY(selectDownTo(selectAll(items), 49) == ItemSelection{&items[2]});
        QVERIFY(selectDownTo(selectAll(items), 30) == (ItemSelection{&items[2], &items[1], &items[3]}));
        QCOMPARE(selectDownTo(selectAll(items), 0).size(), 4U);
        QCOMPARE(planPurge(selectAll(items), {&items[2], &items[2]}, Chosen::InBulk).amounts.all.bytes, 10U);

        using std::chrono::seconds;
        for (const CacheFilter& filter : {CacheFilter{},
                                          {.name = "sCALE"},
                                          {.name = "saxpy"},
                                          {.name = "ABC"},
                                          {.target = "sm_90"},
                                          {.tool = CuPy},
                                          {.unusedFor = seconds(7)}})
            QVERIFY(ItemMatcher(filter, 10).matches(items[2]));
        for (const CacheFilter& filter : {CacheFilter{.name = "work"},
                                          {.target = "sm_9"},
                                          {.name = "scale", .tool = Warp},
                                          {.unusedFor = seconds(8)},
                                          {.state = EntryState::Stale}})
            QVERIFY(!ItemMatcher(filter, 10).matches(items[2]));
    }
};

KP_TEST(CachePurgeTest)

} // namespace kp::test

#include "foreign_purge_test.moc"
