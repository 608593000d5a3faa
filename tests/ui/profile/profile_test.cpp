#include "tests/ui/window_driver.h"
#include "ui/kit/code/heat_margin.h"
#include "ui/kit/code/source_editor.h"
#include "ui/playground/profile/profile_table.h"

#include <QClipboard>
#include <QHeaderView>
#include <QHelpEvent>
#include <QTabBar>
#include <QTableView>
#include <QToolTip>

using namespace kp;
using namespace kp::test;
using ui::ProfileTable;

namespace {

constexpr std::string_view turnSource = R"(__global__ void turn(const float* in, float* out) {
    __shared__ float tile[32][32];
    int x = threadIdx.x;
    int y = threadIdx.y;
    tile[y][x] = in[y * 32 + x];
    __syncthreads();
    float value = tile[x][y];
    out[2 * (y * 32 + x)] = value;
}
)";

void profileTurn(WindowDriver& user, const Sandbox& sandbox) {
    user.open(sandbox.write("turn.cu", turnSource));
    user.fill("Grid", "1");
    user.fill("Block", "32, 32");
    user.fill("in", "arange(1024)");
    user.fill("out", "zeros(2048)");
    press(user.window(), "Profile");
    user.waitUntilIdle();
    QCOMPARE(user.currentResultTab(), "Profile");
}

QTableView& tableOf(WindowDriver& user) {
    return user.widget<QTableView>("Profile by line");
}

QString selected(WindowDriver& user, int column) {
    return tableOf(user).currentIndex().siblingAtColumn(column).data().toString();
}

int rowOf(WindowDriver& user, const QString& line) {
    const QAbstractItemModel& model = *tableOf(user).model();
    return model.match(model.index(0, 0), Qt::DisplayRole, line, 1, Qt::MatchExactly).value(0).row();
}

std::string picture(WindowDriver& user) {
    return user.widget("Picture of the access").accessibleDescription().toStdString();
}

QString heatLabel(WindowDriver& user, int line) {
    const ui::LineHeat* heat = user.editor().heatMargin().heatAt(line);
    return heat != nullptr ? heat->label : QString();
}

bool isTinted(WindowDriver& user, int line) {
    return (user.editor().markersAtLine(line - 1) >> ui::HeatMargin::selectionMarker & 1U) != 0;
}

} // namespace

class ProfileInWindowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void showsTotalsAndSelectsTheMostWastefulLine() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        profileTurn(user, sandbox);
        QCOMPARE(user.reading("Global sectors"), "384, 1.5× the ideal");
        QCOMPARE(user.reading("Shared wavefronts"), "1,056, 16.5× the ideal");
        KP_CONTAINS(visibleText(user.window()), "Counts of ");
        QCOMPARE(selected(user, ProfileTable::Source), "float value = tile[x][y];");
        QCOMPARE(selected(user, ProfileTable::SharedWavefronts), "32 / 1");
        KP_CONTAINS(picture(user), "32-way bank conflict");
        QVERIFY(isTinted(user, 7));

        user.edit("tile[32][32]", "tile[32][33]");
        user.keys("F7");
        QCOMPARE(user.reading("Shared wavefronts"), "64, equal to the ideal");
        QCOMPARE(selected(user, ProfileTable::GlobalSectors), "8 / 4");
        KP_CONTAINS(picture(user), "8 sectors where 4 would do");
        QVERIFY(isTinted(user, 8) && !isTinted(user, 7));
    }

    void sortsByValueAndKeepsTheSelection() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        profileTurn(user, sandbox);
        for (const int column : {ProfileTable::Instructions, ProfileTable::GlobalSectors}) {
            tableOf(user).sortByColumn(column, Qt::DescendingOrder);
            std::vector<double> shown;
            for (int row = 0; row < tableOf(user).model()->rowCount(); ++row)
                shown.push_back(std::strtod(cellText(user.window(), "Profile by line", row, column).c_str(), nullptr));
            QVERIFY(std::is_sorted(shown.rbegin(), shown.rend()) && shown.front() > shown.back());
            QCOMPARE(selected(user, ProfileTable::Line), "7");
        }
    }

    void rowsAndMarginSelectInBoth() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        profileTurn(user, sandbox);
        clickCell(user.window(), "Profile by line", rowOf(user, "5"));
        QVERIFY(isTinted(user, 5) && !isTinted(user, 7));
        auto& accesses = user.widget<QTabBar>("Accesses of the line");
        QTRY_VERIFY(accesses.width() > 100);
        QCOMPARE((QSet{accesses.tabText(0), accesses.tabText(1)}), (QSet<QString>{"load in", "store tile"}));
        accesses.setCurrentIndex(accesses.tabText(0) == "load in" ? 0 : 1);
        KP_CONTAINS(picture(user), "Fully coalesced");
        accesses.setCurrentIndex(1 - accesses.currentIndex());
        KP_CONTAINS(picture(user), "No bank conflict");
        clickCell(user.window(), "Profile by line", rowOf(user, "6"));
        KP_CONTAINS(visibleText(user.window()), "neither global nor shared");

        user.keys("Alt+1");
        ui::HeatMargin& margin = user.editor().heatMargin();
        const QPoint cell = margin.cellOf(8).center();
        QHelpEvent help(QEvent::ToolTip, cell, margin.mapToGlobal(cell));
        QApplication::sendEvent(&margin, &help);
        KP_CONTAINS(QToolTip::text().toStdString(), "32 global stores: 8 sectors each, ideal 4");
        QTest::mouseClick(&margin, Qt::LeftButton, {}, cell);
        QCOMPARE(user.currentResultTab(), "Profile");
        QCOMPARE(selected(user, ProfileTable::Line), "8");
        QVERIFY(isTinted(user, 8));
    }

    void heatFollowsEditsUntilAnotherTextIsCompiled() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        profileTurn(user, sandbox);
        QCOMPARE(heatLabel(user, 7), "32×");
        user.keys("F6");
        user.edit("    int x", "\n\n    int x");
        QCOMPARE(heatLabel(user, 9), "32×");
        QCOMPARE(heatLabel(user, 10), "2×");
        user.keys("Alt+7");
        clickCell(user.window(), "Profile by line", rowOf(user, "8"));
        QVERIFY(isTinted(user, 10));

        user.edit("tile[x][y]", "tile[y][x]");
        QCOMPARE(heatLabel(user, 9), "");
        QCOMPARE(heatLabel(user, 10), "2×");
        user.keys("Ctrl+B");
        QVERIFY(!user.editor().heatMargin().isVisible());
        KP_CONTAINS(visibleText(user.window()), "Of an earlier build");
    }

    void takesRoomAndGivesItBack() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(sandbox.write("saxpy.cu", saxpySource));
        const QWidget& results = *user.widget("Results").parentWidget()->parentWidget();
        const QSize usual = results.size();
        profileTurn(user, sandbox);
        QTRY_VERIFY(results.width() > usual.width() && results.height() > usual.height());

        const QWidget& view = user.widget("Picture of the access");
        press(user.window(), "Enlarge the picture");
        QTRY_VERIFY(view.width() > 1200 && view.height() > 540);
        QVERIFY(!user.editor().isVisible());
        user.keys("Esc");
        QVERIFY(user.editor().isVisible() && tableOf(user).isVisible());

        user.edit("__global__", std::string(60, '\n') + "__global__");
        user.keys("F7");
        const int firstLine = user.editor().firstVisibleLine();
        QVERIFY(firstLine > 50);
        for (const char* tab : {"Alt+2", "Alt+7"}) {
            user.keys(tab);
            QCOMPARE(user.editor().firstVisibleLine(), firstLine);
        }

        user.keys("F6");
        QTRY_COMPARE(results.size(), usual);
    }

    void thePictureCanBeCopiedAndSaved() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        profileTurn(user, sandbox);
        press(user.window(), "Copy the picture");
        const QImage copied = QApplication::clipboard()->image();
        QCOMPARE(copied.size(), QSize(2560, 1440));

        const QString file = QString::fromStdString(sandbox.folder() / "conflict.png");
        answerDialogs({file});
        press(user.window(), "Save the picture");
        QCOMPARE(QImage(file).convertToFormat(copied.format()), copied);
    }
};

KP_TEST(ProfileInWindowTest)
#include "profile_test.moc"
