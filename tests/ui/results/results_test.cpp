#include "tests/ui/window_driver.h"
#include "ui/kit/code/code_view.h"
#include "ui/kit/qt_text.h"
#include "ui/playground/buffers/buffer_model.h"
#include "ui/playground/buffers/buffers_panel.h"
#include "ui/playground/results/output_panel.h"
#include "ui/playground/results/timing_view.h"

#include <QAbstractItemModelTester>
#include <QLabel>
#include <QTableView>
#include <QTextDocument>

using namespace kp;
using namespace kp::test;

namespace {

/// Buffers of int32 lanes in which the nth scalar is n.
class CountingSource : public ui::BufferSource {
public:
    explicit CountingSource(std::uint64_t lanes) : m_lanes(lanes) {}

    void readElements(const Range& range, const std::stop_token& request, std::function<void(Bytes)> done,
                      Failed failed) override {
        m_elementsRead += range.count;
        const auto read = [first = range.first, count = range.count, lanes = m_lanes, isGone = m_isGone] {
            if (isGone)
                throw badInput("They are gone.");
            Bytes bytes;
            for (std::uint64_t scalar = first * lanes; scalar < (first + count) * lanes; ++scalar)
                appendRaw(bytes, static_cast<std::uint32_t>(scalar));
            return bytes;
        };
        m_queue.post(request, read, std::move(done), std::move(failed));
    }

    void saveBuffer(std::size_t /*buffer*/, const fs::path& /*file*/, std::function<void(std::string)> /*done*/,
                    Failed failed) override {
        failed(badInput("Only the table is served."));
    }

    void summarize(const BufferView& /*view*/, const std::stop_token& /*request*/,
                   std::function<void(ValueSummary)> /*done*/, Failed failed) override {
        failed(badInput("Only the table is served."));
    }

    void thumbnail(const BufferView& /*view*/, const Viewport& /*viewport*/, const std::stop_token& /*request*/,
                   std::function<void(std::vector<double>)> /*done*/, Failed failed) override {
        failed(badInput("Only the table is served."));
    }

    ui::ShownRun runWith(std::vector<std::uint64_t> shape) const {
        ElementType element{"uint", 4 * m_lanes};
        for (std::uint64_t lane = 0; lane < m_lanes; ++lane)
            element.lanes.push_back({m_lanes > 1 ? std::string(1, "xyzw"[lane]) : "", 4 * lane, Scalar::U32});
        auto planned = std::make_shared<PlannedLaunch>();
        planned->plan.buffers = {{"in", element, {1}}, {"out", element, std::move(shape)}};
        ui::ShownRun run;
        run.planned = planned;
        run.result = {.isCompleted = true, .isBufferWritten = {false, true}};
        return run;
    }

    std::uint64_t elementsRead() const { return m_elementsRead; }
    void loseBuffers() { m_isGone = true; }

private:
    std::uint64_t m_lanes;
    std::uint64_t m_elementsRead = 0;
    bool m_isGone = false;
    ui::TaskQueue m_queue;
};

void goToIndex(QWidget& panel, const QString& index) {
    typeOver(named(panel, "Go to index"), index);
    QTest::keyClick(&named(panel, "Go to index"), Qt::Key_Return);
}

} // namespace

class ResultsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { prepareWidgets(); }

    void buffersAreLaidOutByShape_data() {
        using Shape = std::vector<std::uint64_t>;
        QTest::addColumn<Shape>("shape");
        QTest::addColumn<unsigned>("lanes");
        QTest::addColumn<QString>("index");
        QTest::addColumn<QString>("rowName");
        QTest::addColumn<QString>("columnName");
        QTest::addColumn<QString>("value");
        QTest::newRow("ragged") << Shape{11} << 1U << "10"
                                << "8"
                                << "+2"
                                << "10";
        QTest::newRow("huge") << Shape{1U << 30U} << 1U << "(1<<30) - 1"
                              << "1073741816"
                              << "+7"
                              << "1073741823";
        QTest::newRow("matrix") << Shape{300, 500} << 1U << "200, 17"
                                << "200"
                                << "17"
                                << "100017";
        QTest::newRow("volume") << Shape{2, 3, 4} << 1U << "23"
                                << "1, 2"
                                << "3"
                                << "23";
        QTest::newRow("wide") << Shape{2, 1U << 20U} << 1U << "1, 9"
                              << "1, 8"
                              << "+1"
                              << "1048585";
        QTest::newRow("lanes") << Shape{1U << 28U} << 4U << "1000000"
                               << "1000000"
                               << "x"
                               << "4000000";
    }

    void buffersAreLaidOutByShape() {
        QFETCH(const std::vector<std::uint64_t>, shape);
        QFETCH(const unsigned, lanes);
        QFETCH(const QString, index);
        QFETCH(const QString, value);
        CountingSource source(lanes);
        ui::BuffersPanel panel(source);
        panel.show();
        panel.showRun(source.runWith({1}));
        auto& table = named<QTableView>(panel, "Buffer values");
        const QAbstractItemModelTester tester(table.model());
        panel.showRun(source.runWith(shape));
        goToIndex(panel, index);

        const QModelIndex cell = table.currentIndex();
        QTRY_COMPARE(cell.data().toString(), value);
        QTEST(table.model()->headerData(cell.row(), Qt::Vertical).toString(), "rowName");
        QTEST(table.model()->headerData(cell.column(), Qt::Horizontal).toString(), "columnName");
        QVERIFY(source.elementsRead() < 200'000);

        panel.showRun(source.runWith(shape));
        QCOMPARE(table.currentIndex(), cell);
    }

    void aBadIndexOrALostBufferIsExplained() {
        CountingSource source(1);
        ui::BuffersPanel panel(source);
        panel.show();
        panel.showRun(source.runWith({100'000}));
        goToIndex(panel, "100000");
        KP_CONTAINS(visibleText(panel), "not an index below 100,000");
        source.loseBuffers();
        goToIndex(panel, "99999");
        QTRY_VERIFY(contains(visibleText(panel), "They are gone."));
        panel.showRun(source.runWith({0}));
        QCOMPARE(named<QTableView>(panel, "Buffer values").model()->rowCount(), 0);
    }

    void timingShowsMedianSpreadAndRates() {
        ui::TimingView view;
        view.resize(940, 220);
        view.show();
        view.showFormula(SetupField::BytesMoved, {.amount = 8e6});
        view.showFormula(SetupField::Flops, {.typed = "2 * m", .problem = "There is no m."});
        view.showTiming({.samplesUs = {3.9, 4, 4, 4, 4.1}}, "k on a GPU");
        QCOMPARE(named(view, "Median time").accessibleDescription(), "4.00 µs");
        QCOMPARE(named(view, "Bandwidth").accessibleDescription(), "2.00 TB/s");
        KP_CONTAINS(visibleText(view), "median of 5 samples");
        KP_CONTAINS(visibleText(view), "There is no m.");

        view.showTiming({.samplesUs = {2.5e6}}, "k on a GPU");
        QCOMPARE(named(view, "Bandwidth").accessibleDescription(), "3.20 MB/s");
        KP_CONTAINS(visibleText(view), "duration, in s");
    }

    void outputShowsPrintingAndAsserts() {
        ui::OutputPanel panel;
        panel.show();
        const RunResult result{.output = "<b>one", .isOutputCut = true, .assertOutput = "thread 3\n"};
        panel.showResult(&result);
        QCOMPARE(named<ui::CodeView>(panel, "Kernel output").contents(),
                 "<b>one\n[" + describeCutOutput() + "]\nthread 3\n");
    }

    void toolTipsShowMarkupAsText() {
        QTextDocument rendered;
        rendered.setHtml(ui::plainToolTip("scale<b> & <img src=x>"));
        QCOMPARE(rendered.toPlainText(), "scale<b> & <img src=x>");
    }
};

KP_TEST(ResultsTest)
#include "results_test.moc"
