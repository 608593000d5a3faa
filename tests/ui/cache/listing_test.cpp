#include "tests/ui/window_driver.h"
#include "ui/cache/cache_model.h"
#include "ui/cache/cache_table.h"
#include "ui/cache/space_chart.h"

#include "core/base/units.h"

#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QMenu>
#include <QScrollBar>

using namespace kp;
using namespace kp::test;
using namespace kp::ui;

namespace {

CacheItem makeItem(const std::string& kernel, Tool tool, const std::string& target, std::uint64_t bytes, int daysOld,
                   std::uint64_t codeHash = 0) {
    static const auto root = std::make_shared<const CacheRoot>(CacheRoot{"/caches"});
    return {.id = "0123456789",
            .tool = tool,
            .root = root,
            .relativePath = fmt::format("{}/{}", nameOf(tool), kernel),
            .bytes = bytes,
            .lastUsedAt = secondsSinceEpoch() - std::int64_t{86'400} * daysOld - 60,
            .target = target,
            .kernels = {kernel},
            .codeHash = codeHash,
            .isPurgeable = true};
}

std::vector<CacheItem> mixedItems() {
    return {makeItem("add", Tool::CuPy, "sm_90", 100, 0, 7), makeItem("Größe<b>", Tool::CuPy, "sm_100", 400, 3),
            makeItem("add", Tool::Triton, "sm_90", 150, 40, 7), makeItem("scan", Tool::Triton, "sm_80", 200, 400, 8)};
}

std::vector<CacheItem> numberedItems(int first, int count) {
    std::vector<CacheItem> items;
    for (int number = first; number < first + count; ++number)
        items.push_back(makeItem(fmt::format("k{}", number), Tool::CuPy, "sm_90", 1 + number % 2, number));
    return items;
}

/// A model and its table, on items that are made up.
struct Rig {
    explicit Rig(std::vector<CacheItem> items) {
        table.resize(900, 400);
        table.show();
        report({std::move(items)});
    }

    void report(ScanChanges changes) {
        builder.apply(std::move(changes));
        model.setSnapshot(std::make_shared<const CacheSnapshot>(builder.take()));
        QTRY_VERIFY(!model.isArranging());
    }

    void ask(const CacheQuery& query) {
        model.changeQuery([&](CacheQuery& current) { current = query; });
        QTRY_VERIFY(!model.isArranging());
    }

    QString column(CacheColumn which, int role = Qt::DisplayRole) const {
        QStringList cells;
        for (int row = 0; row < model.rowCount(); ++row)
            cells << model.index(row, static_cast<int>(which)).data(role).toString();
        return cells.join('|');
    }

    SnapshotBuilder builder;
    CacheModel model;
    QAbstractItemModelTester tester{&model};
    CacheTable table{model};
};

} // namespace

class CacheListingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { prepareWidgets(); }

    void sortsByRawValues() {
        Rig rig(mixedItems());
        QCOMPARE(rig.column(CacheColumn::Kernels), "add|Größe<b>|add|scan");
        rig.ask({.sortColumn = CacheColumn::Target, .isDescending = false});
        QCOMPARE(rig.column(CacheColumn::Target), "sm_80|sm_90|sm_90|sm_100");
        rig.ask({.sortColumn = CacheColumn::Size});
        QCOMPARE(rig.column(CacheColumn::Size), "400 B|200 B|150 B|100 B");
        QVERIFY(rig.column(CacheColumn::Kernels, Qt::ToolTipRole).contains("Größe&lt;b&gt;"));
    }

    void searchesEveryWordInAnyCase() {
        Rig rig(mixedItems());
        const auto found = [&](const std::string& text) {
            rig.ask({{.search = text}});
            return rig.column(CacheColumn::Size);
        };
        QCOMPARE(found("GRÖ"), "400 B");
        QCOMPARE(found("triton  ADD"), "150 B");
        QCOMPARE(found("sm_80"), "200 B");
        QCOMPARE(found("012"), "");
        QCOMPARE(found("012345"), "100 B|400 B|150 B|200 B");
    }

    void eachChartLeavesOutItsOwnCondition() {
        Rig rig(mixedItems());
        rig.ask({{.tool = Tool::Triton, .target = "sm_90"}});
        const CacheListing& listing = rig.model.listing();
        QCOMPARE(listing.amount.bytes, 150U);
        QCOMPARE(listing.byTool.at(static_cast<std::size_t>(Tool::CuPy)).amount.bytes, 100U);
        QCOMPARE(listing.byTarget.back().amount.bytes, 200U);
        QCOMPARE(listing.byAge.at(3).amount.bytes, 150U);
        QCOMPARE(listing.byAge.back().amount.bytes, 0U);
    }

    void groupsHaveTotalsAndOpenByKey() {
        Rig rig(mixedItems());
        rig.ask({.sortColumn = CacheColumn::Size, .grouping = Grouping::Tool});
        QCOMPARE(rig.column(CacheColumn::Kernels), "CuPy|Triton");
        QCOMPARE(rig.column(CacheColumn::Size), "500 B|350 B");
        rig.table.setCurrentIndex(rig.model.index(1, 0));
        QTest::keyClick(&rig.table, Qt::Key_Right);
        QTRY_COMPARE(rig.column(CacheColumn::Kernels), "CuPy|Triton|scan|add");
        QCOMPARE(rig.table.selectedItems().slots.size(), 2U);
        QCOMPARE(rig.table.selectedItems().how, Chosen::InBulk);
    }

    void duplicatesWasteAllButTheNewest() {
        Rig rig(mixedItems());
        rig.ask({.grouping = Grouping::Duplicates});
        QCOMPARE(rig.column(CacheColumn::Tool), "150 B wasted|CuPy|Triton");
        const CacheListing& listing = rig.model.listing();
        QCOMPARE(listing.snapshot->extraCopies.bytes, 150U);
        QCOMPARE(planPurge({listing.snapshot, listing.shown}, {.leastCopy = CopyKind::Extra}).amounts.all.bytes, 150U);
    }

    void keepsSelectionAndPlaceWhileItemsComeAndGo() {
        Rig rig(numberedItems(10, 100));
        rig.table.selectRow(52);
        rig.table.verticalScrollBar()->setValue(50);
        int changes = 0;
        connect(&rig.table, &CacheTable::selectedItemsChanged, [&] { ++changes; });
        rig.report({numberedItems(0, 5), {"/caches/cupy/k11"}});
        QCOMPARE(rig.model.rowCount(), 104);
        QCOMPARE(rig.table.indexAt({1, 1}).data().toString(), "k60");
        QCOMPARE(rig.table.selectionModel()->selectedRows().value(0).data().toString(), "k62");
        QCOMPARE(rig.table.currentIndex().data().toString(), "k62");
        QCOMPARE(changes, 0);

        rig.report({.gone = {"/caches/cupy/k62"}});
        QVERIFY(rig.table.selectedItems().slots.empty());
        QCOMPARE(changes, 1);
    }

    void selectAllSurvivesSortingAndTakesNoNewcomer() {
        Rig rig(numberedItems(1, 2000));
        rig.table.selectAll();
        rig.ask({.sortColumn = CacheColumn::Size});
        rig.report({numberedItems(0, 1)});
        QCOMPARE(rig.table.selectedItems().slots.size(), 2000U);
        QCOMPARE(rig.table.selectedItems().how, Chosen::InBulk);
        rig.table.selectRow(3);
        QCOMPARE(rig.table.selectedItems().how, Chosen::OneByOne);
    }

    void aLargePreviewCountsWhatStaysOnce() {
        std::vector<CacheItem> items = numberedItems(0, 45000);
        for (const std::size_t index : {0U, 20000U, 44999U})
            items[index].isPinned = true;
        items[7].tool = Tool::Driver;
        items[30000].tool = Tool::Driver;
        SnapshotBuilder builder;
        builder.apply({std::move(items)});
        const auto snapshot = std::make_shared<const CacheSnapshot>(builder.take());
        const auto preview = planPurge({snapshot, snapshot->presentSlots()}, {});
        QCOMPARE(preview.amounts.all.entries, 44997U);
        QCOMPARE(preview.amounts.byTool.at(static_cast<std::size_t>(Tool::Driver)).entries, 2U);
        QVERIFY(preview.needsWorkersStopped);
        QCOMPARE(preview.kept.size(), 1U);
        KP_CONTAINS(preview.kept.front(), "3 entries stay");
    }

    void aRecountDropsWhatIsNotReportedAgain() {
        SnapshotBuilder builder;
        builder.apply({numberedItems(0, 3)});
        builder.beginRecount();
        builder.apply({numberedItems(2, 2)});
        builder.endRecount();
        QCOMPARE(builder.take().presentSlots(), (std::vector<Slot>{2, 3}));
    }

    void aChartGathersTheBarsThatDoNotFit() {
        SpaceChart chart("Chart", Qt::Horizontal, 80);
        std::vector<ChartBar> bars;
        int toggled = -1;
        for (int index = 0; index < 9; ++index) {
            const QString name = QString("Bar %1").arg(index);
            bars.push_back({name, name, {{1, 10}}, index == 7, [&toggled, index] { toggled = index; }});
        }
        chart.setBars(bars);
        chart.show();
        QVERIFY(named<QAbstractButton>(chart, "Bar 7").isChecked());
        QCOMPARE(named(chart, "4 more").accessibleDescription(), "4 entries, 40 B");
        press(chart, "4 more");
        chart.findChild<QMenu*>()->actions().constLast()->trigger();
        QCOMPARE(toggled, 8);
    }
};

KP_TEST(CacheListingTest)
#include "listing_test.moc"
