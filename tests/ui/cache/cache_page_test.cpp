#include "core/cache/budget.h"
#include "tests/cli/kpad_report.h"
#include "tests/support/moved_caches.h"
#include "tests/ui/window_driver.h"
#include "ui/cache/cache_model.h"
#include "ui/cache/cache_page.h"
#include "ui/cache/cache_table.h"
#include "ui/inspect/inspector_view.h"

#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QSignalSpy>

#include <fstream>

using namespace kp;
using namespace kp::test;

namespace {

constexpr auto search = "Search kernels, sources and targets";
constexpr std::string_view tinyPtx =
    ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry tiny()\n{\nret;\n}\n";

/// The Cache mode, with every tool's usual place in a sandbox.
class Browser {
public:
    WindowDriver* operator->() { return &m_user; }

    fs::path copySample(const fs::path& sample, const fs::path& place) const {
        fs::path folder = sandbox.folder() / place;
        fs::create_directories(folder);
        fs::copy(repositoryFile("tests/samples/caches" / sample), folder, fs::copy_options::recursive);
        return folder;
    }
    fs::path installCupy() const { return copySample("cupy", "HOME/.cupy/kernel_cache"); }
    fs::path installTriton() const { return copySample("triton", "HOME/.triton/cache"); }

    void compile(const std::string& kernel) {
        m_user.open(sandbox.write(kernel + ".cu", fmt::format("__global__ void {}() {{}}", kernel)));
    }

    void show() {
        m_user.keys("Ctrl+3");
        new QAbstractItemModelTester(table().model(), &table());
        QTRY_VERIFY(page().isComplete());
    }

    ui::CachePage& page() { return *m_user.window().findChild<ui::CachePage*>(); }
    ui::CacheTable& table() { return m_user.widget<ui::CacheTable>("Cache entries"); }
    int rows() { return table().model()->rowCount(); }
    std::string cell(int row, CacheColumn column) {
        return cellText(page(), "Cache entries", row, static_cast<int>(column));
    }
    std::string textIn(const QString& panel) { return visibleText(named<ui::SidePanel>(page(), panel)); }
    bool says(const QString& panel, std::string_view part) { return contains(textIn(panel), part); }
    void click(const QString& button) { press(page(), button); }

    void confirmPurge() {
        QTRY_VERIFY2(m_user.widget("Remove").isEnabled(), textIn("Purge").c_str());
        click("Remove");
        QTRY_VERIFY2(says("Purge", "freed"), textIn("Purge").c_str());
    }

    void addFolder(const fs::path& folder) {
        answerDialogs({QString::fromStdString(folder)});
        click("Add a folder…");
        QTRY_VERIFY(page().isComplete());
    }

    const Sandbox sandbox;

private:
    MovedCaches m_places{sandbox.folder()};
    WindowDriver m_user{sandbox};
};

std::ptrdiff_t childrenOf(const fs::path& folder) {
    return std::distance(fs::directory_iterator(folder), {});
}

void age(const fs::path& file, int days) {
    fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::days(days));
}

} // namespace

#define KP_TRY_SAYS(user, panel, part) QTRY_VERIFY2((user).says(panel, part), (user).textIn(panel).c_str())

class CachePageTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void saysWhatToDoWhenEmptyAndFollowsOtherWriters() {
        Browser user;
        user.show();
        KP_CONTAINS(visibleText(user.page()), "No cached kernels");
        const fs::path cupy = user.installCupy();
        QTRY_COMPARE(user.rows(), 2);
        KP_TRY_SAYS(user, "Folders", "~/.cupy/kernel_cache");
        fs::remove(fs::directory_iterator(cupy)->path());
        QTRY_COMPARE(user.rows(), 1);

        user->fill(search, "no such kernel");
        QTRY_VERIFY(contains(visibleText(user.page()), "No entry matches"));
        user.click("Show everything");
        QTRY_COMPARE(user.rows(), 1);
        QCOMPARE(user->widget<QLineEdit>(search).text(), "");
    }

    void chartsFilterByPointerAndKeys() {
        Browser user;
        user.installCupy();
        user.installTriton();
        user.show();
        KP_CONTAINS(user->reading("All caches"), "4 entries");
        QTest::mouseClick(&named<QAbstractButton>(user->widget("By tool"), "Triton"), Qt::LeftButton);
        QTRY_COMPARE(user.rows(), 2);
        QCOMPARE(user.cell(0, CacheColumn::Kernels), "double_all");

        user->widget("Triton").setFocus();
        user->keys("Down");
        user->keys("Space");
        QTRY_COMPARE(user.cell(0, CacheColumn::Tool), "CuPy");
        QCOMPARE(user->widget("Remove the tool filter").accessibleDescription(), "CuPy");
        user.click("Remove the tool filter");
        QTRY_COMPARE(user.rows(), 4);

        user.table().setFocus();
        QTest::keyClick(user->window().windowHandle(), 'd');
        QCOMPARE(user->widget<QLineEdit>(search).text(), "d");
        QVERIFY(user->widget(search).hasFocus());
    }

    void inspectsOneComparesTwoAndSumsMore() {
        Browser user;
        user.installCupy();
        user.installTriton();
        user.show();
        choose(user->widget<QComboBox>("Grouping"), "By tool");
        QTRY_COMPARE(user.rows(), 2);
        clickCell(user.page(), "Cache entries", 0);
        QVERIFY(user.page().inspector()->isVisible());
        user.click("Enlarge the details");
        QVERIFY(!user.table().isVisible());
        user->keys("Esc");
        QVERIFY(user.table().hasFocus());

        user->keys("Right");
        QTRY_COMPARE(user.rows(), 4);
        user->keys("Down");
        QTRY_VERIFY(contains(visibleText(*user.page().inspector()), "double_all"));
        user->keys("Ctrl+C");
        QCOMPARE(QGuiApplication::clipboard()->text(), "double_all");
        user->keys("Ctrl+A");
        KP_CONTAINS(user.textIn("Selection"), "4 entries");
    }

    void purgesOnlyAfterAPreviewAndKeepsPins() {
        Browser user;
        user.compile("kept");
        user.compile("spare");
        user.show();
        user->fill(search, "KEPT");
        QTRY_COMPARE(user.rows(), 1);
        clickCell(user.page(), "Cache entries", 0, static_cast<int>(CacheColumn::Pin));
        QTRY_COMPARE(user.cell(0, CacheColumn::Pin), "Pinned");
        user.click("Clear filters");
        QTRY_COMPARE(user.rows(), 2);

        user.table().setFocus();
        user->keys("Ctrl+A");
        user->keys("Del");
        KP_TRY_SAYS(user, "Purge", "1 entry stays: pinned");
        user.click("Cancel");
        QCOMPARE(listItems({{user.sandbox.cacheRoot(), Tool::Kernelpad}}).size(), 2U);
        user.click("Purge…");
        user.confirmPurge();
        KP_CONTAINS(user.textIn("Purge"), "Removed 1 entry.");
        QTRY_COMPARE(user.rows(), 1);

        Q_EMIT user.table().customContextMenuRequested({});
        user->pick("Unpin");
        user.table().findChild<QMenu*>()->close();
        QTRY_COMPARE(user.cell(0, CacheColumn::Pin), "");
        QVERIFY(readPins(user.sandbox.cacheRoot()).empty());
    }

    void purgesByAgeByStateAndDownToASize() {
        Browser user;
        const fs::path cupy = user.installCupy();
        const fs::path triton = user.installTriton();
        const fs::path old = fs::directory_iterator(cupy)->path();
        age(old, 50);
        std::ofstream(cupy / (std::string(40, 'a') + ".cubin")) << "nonsense";
        user.show();

        user.click("Purge…");
        user->fill("Time unused", "soon");
        KP_CONTAINS(user.textIn("Purge"), "is not an age");
        QVERIFY(!user->widget("Remove").isEnabled());
        user->fill("Time unused", "7w");
        user.confirmPurge();
        QVERIFY(!fs::exists(old));
        QTRY_COMPARE(user.rows(), 4);

        user.click("Purge…");
        choose(user->widget<QComboBox>("State to purge"), "Damaged");
        KP_TRY_SAYS(user, "Purge", "1 entry, 8 B");
        user.confirmPurge();
        QTRY_COMPARE(user.rows(), 3);

        user.click("Purge…");
        user.click("Triton");
        user->fill("Size to keep", "40 KiB");
        KP_TRY_SAYS(user, "Purge", "From the 2 entries that the filter shows");
        user.confirmPurge();
        QCOMPARE(childrenOf(triton), 1);
        QCOMPARE(childrenOf(cupy), 1);
    }

    void choosesTheSameEntriesAsKpad() {
        Browser user;
        const fs::path cupy = user.installCupy();
        const fs::path original = fs::directory_iterator(cupy)->path();
        user.installTriton();
        for (const char digit : {'a', 'b', 'c'}) { // Copies that were written in the same second.
            const fs::path copy = cupy / (std::string(40, digit) + ".cubin");
            fs::copy_file(original, copy);
            fs::last_write_time(copy, fs::last_write_time(original));
        }
        const fs::path warp = "WARP_CACHE_PATH/1.20.1/wp_Ähre_a3fa6ba";
        for (const std::string number : {"80", "86"})
            age(user.sandbox.write(warp / ("wp_Ähre_a3fa6ba.sm" + number + ".ptx"), replaceAll(tinyPtx, "80", number)),
                40);
        age(user.sandbox.write("PYCUDA_CACHE_DIR/" + std::string(32, 'b') + ".ptx", tinyPtx), 10);
        user.sandbox.write("PYTORCH_KERNEL_CACHE_PATH/k_arch8.0_nvrtc12.8_ptx_9_" + std::string(40, 'd'), tinyPtx);
        user.show();

        auto& model = *user.page().findChild<ui::CacheModel*>();
        const auto shown = [&](const CacheQuery& query) {
            model.changeQuery([&](CacheQuery& current) { current = query; });
            std::ignore = QTest::qWaitFor([&] { return !model.isArranging(); });
            return ItemSet{model.listing().snapshot, model.listing().shown};
        };
        const auto kpad = [&](std::vector<std::string> words) {
            words.insert(words.begin(), "cache");
            words.emplace_back("--all-tools");
            return kpadReport(user.sandbox, words);
        };
        const auto agree = [&](const ItemSet& items, const CacheFilter& rule, const std::vector<std::string>& words) {
            std::set<std::string> ofWindow;
            std::set<std::string> ofKpad;
            const PurgePlan plan = planPurge(items, rule);
            for (const CacheItem* item : plan.items)
                ofWindow.insert(item->id);
            const nlohmann::json report = kpad(words);
            for (const auto& entry : report["entries"])
                ofKpad.insert(entry["id"].get<std::string>());
            return ofWindow == ofKpad ? std::ssize(ofKpad) : -1;
        };
        QCOMPARE(agree(shown({}), {}, {"list"}), 10);
        QCOMPARE(agree(shown({{.search = "äHRE"}}), {}, {"list", "--name", "äHRE"}), 1);
        QCOMPARE(agree(shown({{.target = "compute_80"}}), {}, {"list", "--arch", "compute_80"}), 3);
        QCOMPARE(agree(shown({}), {.unusedFor = std::chrono::days(30)}, {"list", "--older-than", "30d"}), 1);
        QCOMPARE(agree(shown({.grouping = Grouping::Duplicates}), {}, {"list", "--duplicates"}), 6);
        const CacheFilter extra{.leastCopy = CopyKind::Extra};
        QCOMPARE(agree(shown({}), extra, {"purge", "--duplicates", "--dry-run"}), 4);
        // Its other copy is another tool's, which the filter hides.
        QCOMPARE(agree(shown({.filter = {.tool = Tool::PyCuda}, .grouping = Grouping::Duplicates}), extra,
                       {"purge", "--duplicates", "--dry-run", "--tool", "pycuda"}),
                 1);

        shown({});
        const nlohmann::json ages = kpad({"stats"})["ages"];
        const std::array<std::size_t, ageBands.size()> expected{8, 0, 1, 1, 0, 0};
        for (std::size_t band = 0; band < expected.size(); ++band) {
            QCOMPARE(ages.at(band)["count"].get<std::size_t>(), expected.at(band));
            QCOMPARE(model.listing().byAge.at(band).amount.entries, expected.at(band));
        }
    }

    void removesWhatWasPreviewedAndReportsWhatCannotGo() {
        Browser user;
        const fs::path cupy = user.installCupy();
        const fs::path replaced = fs::directory_iterator(cupy)->path();
        user.show();
        user.click("Purge…");
        user.click("Everything");
        KP_TRY_SAYS(user, "Purge", "2 entries");
        const fs::path triton = user.installTriton();
        QTRY_COMPARE(user.rows(), 4);
        fs::remove(replaced);
        user.sandbox.write(replaced / "notes.txt", "mine");
        user.confirmPurge();
        KP_CONTAINS(user.textIn("Purge"), "Could not be removed: 1");
        QVERIFY(fs::exists(replaced / "notes.txt"));
        QCOMPARE(childrenOf(triton), 2);
    }

    void stopsTheWorkersBeforeTheComputeCacheGoesWhole() {
        Browser user;
        const fs::path cache = user.copySample("ComputeCache", "CUDA_CACHE_PATH");
        user.show();
        const QSignalSpy stopping(&user->window().machine(), &ui::Machine::stoppingWorkers);
        clickCell(user.page(), "Cache entries", 0);
        user.click("Purge…");
        KP_TRY_SAYS(user, "Purge", "goes whole or not at all");
        QVERIFY(!user->widget("Remove").isEnabled());
        user.click("Everything");
        KP_TRY_SAYS(user, "Purge", "Every CUDA program");

        QTRY_VERIFY(user->widget("Remove").isEnabled());
        user.click("Remove");
        user.click("Stop");
        QTRY_VERIFY_WITH_TIMEOUT(user.says("Purge", "Stopped after 0 of"), patienceMilliseconds);
        QVERIFY(fs::exists(cache / "index"));

        user.click("Purge…");
        user.click("Everything");
        user.confirmPurge();
        QCOMPARE(stopping.count(), 2);
        QVERIFY(!fs::exists(cache / "index"));
    }

    void remembersAFolderAndWhoseItIs() {
        Browser user;
        const fs::path file = user.sandbox.write("mine/" + std::string(32, 'b') + ".ptx", tinyPtx);
        user.sandbox.write("mine/" + std::string(32, 'c') + ".ptx", tinyPtx);
        const QString folder = QString::fromStdString(file.parent_path());
        user.show();
        user.addFolder(file.parent_path());
        QTRY_COMPARE(user.rows(), 2);
        user.table().selectAll();
        user.click("Purge…");
        KP_TRY_SAYS(user, "Purge", "2 loose binaries stay");
        clickCell(user.page(), "Cache entries", 1);
        KP_TRY_SAYS(user, "Purge", "Remove 1 entry");

        user.click("Folders");
        choose(named<QComboBox>(user.page(), "Owner of " + folder), "Belongs to PyCUDA");
        QTRY_COMPARE(user.cell(0, CacheColumn::Tool), "PyCUDA");
        const ui::SettingsStore reread(user.sandbox.folder() / "settings.json");
        QVERIFY((reread.values().cacheFolders == std::vector<CacheRoot>{{file.parent_path(), Tool::PyCuda}}));
        user.click("Forget");
        QTRY_COMPARE(user.rows(), 0);
        QVERIFY(fs::exists(file));
    }

    void aBudgetSaysWhatItWillEvict() {
        Browser user;
        for (const char* kernel : {"first", "second", "first"})
            user.compile(kernel);
        user.show();
        KP_CONTAINS(user->reading("Kernelpad hit rate"), "33%");
        user.click("Change the budget");
        user->fill("Most bytes", "lots");
        QVERIFY(!user->widget("Apply").isEnabled());
        user->fill("Most bytes", "");
        user->fill("Most entries", "1");
        KP_TRY_SAYS(user, "Budget", "This evicts 1 entry");
        user.click("Apply");
        QTRY_COMPARE(user.rows(), 1);
        QVERIFY((readBudget(user.sandbox.cacheRoot()) == CacheBudget{0, 1}));
        QTRY_COMPARE(user->reading("Kernelpad budget"), "100%, of 1 entry");
    }

    void stopsAPurgeAndSaysHowFarItCame() {
        Browser user;
        const fs::path cupy = user.installCupy();
        const fs::path original = fs::directory_iterator(cupy)->path();
        for (int index = 0; index < 4998; ++index)
            fs::create_hard_link(original, cupy / fmt::format("{:040x}.cubin", index));
        user.show();
        QTRY_COMPARE(user.rows(), 5000);
        user.table().selectAll();
        user.click("Purge…");
        QTRY_VERIFY(user->widget("Remove").isEnabled());
        user->widget<QAbstractButton>("Remove").click();
        named<QAbstractButton>(named<ui::SidePanel>(user.page(), "Purge"), "Stop").click();
        KP_TRY_SAYS(user, "Purge", "freed");
        const std::ptrdiff_t left = childrenOf(cupy);
        KP_CONTAINS(user.textIn("Purge"), left == 0
                                              ? "Removed 5,000 entries."
                                              : fmt::format("Stopped after {} of 5,000", groupDigits(5000 - left)));
        QTRY_COMPARE(user.rows(), left);
    }

    void precompilesAFolderForSeveralTargets() {
        Browser user;
        user.sandbox.write("HOME/kernels/good.cu", saxpySource);
        user.sandbox.write("HOME/kernels/bad.cu", "__global__ void bad() { undeclared(); }");
        user.show();
        QTRY_VERIFY_WITH_TIMEOUT(!user->window().machine().checks().empty(), patienceMilliseconds);
        user.click("Precompile a project");
        if (auto& everyGpu = user->widget<QAbstractButton>("Every GPU present"); everyGpu.isChecked())
            everyGpu.click();
        user.click("Compile for sm_80");
        user.click("Compile for sm_90");
        const auto compile = [&](const QString& path, std::string_view expected) {
            user->fill("File or folder to precompile", path);
            user.click("Compile");
            QTRY_VERIFY_WITH_TIMEOUT(!user->widget("Precompile progress").isVisible(), patienceMilliseconds);
            KP_CONTAINS(user.textIn("Precompile"), expected);
        };
        compile("~/kernels", "2 compiled, 0 up to date, 2 failed.");
        KP_CONTAINS(cellText(user.page(), "Precompiled", 0, 2), "Failed. Line 1: identifier \"undeclared\"");
        QTRY_COMPARE(user.rows(), 2);
        compile("~/kernels/good.cu", "0 compiled, 2 up to date, 0 failed.");
        compile("~/absent", "absent");

        user->fill("File or folder to precompile", "~/kernels");
        user.click("Compile");
        user.click("Stop");
        KP_TRY_SAYS(user, "Precompile", "Stopped.");
    }
};

KP_TEST(CachePageTest)
#include "cache_page_test.moc"
