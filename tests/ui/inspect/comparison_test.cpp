#include "tests/ui/inspect/inspector_driver.h"
#include "ui/inspect/diff_side.h"
#include "ui/inspect/diff_view.h"

#include <QAbstractItemModelTester>
#include <QCheckBox>
#include <QScrollBar>
#include <QTableView>

using namespace kp;
using namespace kp::test;

namespace {

std::string rowsOf(const QAbstractItemModel& model) {
    QString text;
    for (int row = 0; row < model.rowCount(); ++row) {
        for (int column = 0; column < model.columnCount(); ++column)
            text += model.index(row, column).data().toString() + '|';
        text += '\n';
    }
    return text.toStdString();
}

bool hasMarker(const ui::DiffSide& side, int row, ui::DiffSide::Marker marker) {
    return (side.markersAtLine(row) & (1U << marker)) != 0;
}

} // namespace

class ComparisonViewTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void marksWhatDiffersBetweenTwoEntries() {
        const Sandbox sandbox;
        InspectorDriver user(sandbox);
        user.open(sandbox.write("k.cu", saxpySource));
        const CacheItem first = user.item(user.session().build()->id);
        user.edit("a * x[i] + y[i]", "a * x[i]");
        user.workspace().editProject([](Project& project) { project.build.defines = {Define::parse("BLOCK=256")}; });
        user.keys("Ctrl+B");
        user.compare(first, user.item(user.session().build()->id));
        QCOMPARE(user.tabs("Comparison"), "Summary Source PTX SASS");

        QAbstractItemModel* model = user.widget<QTableView>("Inputs and resources").model();
        const QAbstractItemModelTester tester(model);
        KP_CONTAINS(rowsOf(*model), "Tool|Kernelpad|Kernelpad|");
        user.widget<QCheckBox>("Only differences").click();
        KP_CONTAINS(rowsOf(*model), "Define BLOCK|–|256|");
        QVERIFY(!contains(rowsOf(*model), "Kernelpad|"));

        user.showTab("Source", "Comparison");
        QTRY_VERIFY(contains(visibleText(user.inspector()), "Difference 1 of 1"));
        const auto& right = user.widget<ui::DiffSide>("B's source");
        QTRY_VERIFY(hasMarker(right, 3, ui::DiffSide::Differs));
        QVERIFY(!hasMarker(right, 2, ui::DiffSide::Differs));

        if (sandbox.environment().toolkit.disassemblers.empty())
            QSKIP("The rest of this test needs nvdisasm.");
        user.showTab("SASS", "Comparison");
        QTRY_VERIFY_WITH_TIMEOUT(contains(user.textOf("A's SASS"), "FFMA"), patienceMilliseconds);
        KP_CONTAINS(user.textOf("B's SASS"), "FMUL");
    }

    void longTextsScrollTogetherAndStepThroughTheirDifferences() {
        constexpr int lineCount = 100'000;
        std::string left;
        std::string right;
        for (int line = 0; line < lineCount; ++line) {
            const std::string text = fmt::format("    add.s32 %r{}, %r1, 1;\n", line);
            left += text;
            right += line == 90'000 ? "" : (line == 50'000 ? std::string(5000, 'x') + "\ry\n" : text);
        }
        prepareWidgets();
        ui::DiffView view("PTX", ui::CodeView::Syntax::Assembly);
        view.display([&](const std::stop_token& /*stop*/) { return std::pair(left, right); });
        view.resize(900, 500);
        view.show();
        auto& one = named<ui::DiffSide>(view, "A's PTX");
        auto& other = named<ui::DiffSide>(view, "B's PTX");
        QTRY_VERIFY_WITH_TIMEOUT(one.lines() > lineCount && other.lines() > lineCount, patienceMilliseconds);
        QCOMPARE(one.lines(), other.lines());
        QCOMPARE(one.firstVisibleLine(), 49'997);
        QCOMPARE(other.firstVisibleLine(), 49'997);

        press(view, "Next difference");
        KP_CONTAINS(visibleText(view), "Difference 2 of 2");
        QTRY_VERIFY(hasMarker(other, 90'000, ui::DiffSide::Gap));
        QTRY_VERIFY(hasMarker(one, 90'000, ui::DiffSide::Current));
        QVERIFY(!hasMarker(one, 90'001, ui::DiffSide::Differs));
        press(view, "Next difference");
        KP_CONTAINS(visibleText(view), "Difference 1 of 2");

        other.verticalScrollBar()->setValue(1234);
        QCOMPARE(one.firstVisibleLine(), 1234);
    }

    void theDifferingPartOfALineIsWholeWords() {
        QCOMPARE(std::string(differingPart("add %r12, 128;", "add %r12, 1288;")), "128");
        QCOMPARE(std::string(differingPart("a + b;", "a + b + c;")), "");
        QCOMPARE(std::string(differingPart("x = é;", "x = è;")), "é");
        QCOMPARE(std::string(differingPart("", "x")), "");
    }
};

KP_TEST(ComparisonViewTest)
#include "comparison_test.moc"
