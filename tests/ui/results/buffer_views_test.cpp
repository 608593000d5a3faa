#include "core/data/color_map.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"
#include "tests/ui/window_driver.h"
#include "ui/playground/buffers/picture_page.h"

#include <QComboBox>
#include <QLineEdit>
#include <QSlider>

using namespace kp;
using namespace kp::test;

class BufferViewsTest : public QObject {
    Q_OBJECT

    std::optional<Sandbox> m_box;
    std::optional<WindowDriver> m_user;

    /// Of a kernel that sets each element of `out` to the expression.
    WindowDriver& runWith(std::string_view type, std::string_view expression, std::string_view settings = "") {
        m_box->write("k.cu",
                     fmt::format("__global__ void paint(float gain, int tick, {}* out) {{\n    int x = threadIdx.x, y "
                                 "= threadIdx.y;\n    auto& cell = out[8 * y + x];\n    cell = {};\n}}\n",
                                 type, expression));
        WindowDriver& user = m_user.emplace(*m_box);
        user.open(m_box->write("k.kpad",
                               fmt::format("format = 1\nsource = 'k.cu'\n[launch.paint]\ngrid = '1'\nblock = '8, "
                                           "4'\narguments = {{gain = '1', tick = 'frame', out = 'zeros(4, 8)'}}\n{}\n",
                                           settings)));
        user.keys("F5");
        user.pick("Buffers");
        return user;
    }

    void chooseIn(const char* chooser, const char* item) { choose(m_user->widget<QComboBox>(chooser), item); }
    std::string message() { return m_user->reading("Buffer message"); }

    static QRgb colorAt(ui::PicturePage& page, std::uint64_t column, std::uint64_t row) {
        // Beside the middle, where a large cell has its number.
        return page.grab().toImage().pixel(page.positionOf(column, row).toPoint() + QPoint(0, 12));
    }

private Q_SLOTS:
    void initTestCase() { prepareWidgets(); }
    void init() { m_box.emplace(); }
    void cleanup() { m_user.reset(); }

    void aHeatMapShowsNaNAndReadsTheCellUnderThePointer() {
        WindowDriver& user = runWith("float", "x == 5 && y == 2 ? sqrtf(-gain) : 10 * y + x");
        chooseIn("View", "Heat map");
        auto& map = user.widget<ui::PicturePage>("Buffer heat map");
        QTRY_COMPARE(colorAt(map, 5, 2), nanColor);
        QVERIFY(qGray(colorAt(map, 0, 0)) < qGray(colorAt(map, 7, 3)));
        QTRY_VERIFY(contains(user.reading("Minimum, maximum and mean"), "min 0   max 37   mean 18.29"));
        QTest::mouseMove(user.window().windowHandle(), map.mapTo(&user.window(), map.positionOf(6, 1).toPoint()));
        QTRY_COMPARE(message(), "out[1, 6] = 16");
        QTest::keyClick(&map, Qt::Key_Down);
        QTRY_COMPARE(message(), "out[2, 6] = 26");
        press(user.window(), "Go to the first NaN");
        QTRY_COMPARE(message(), "out[2, 5] = nan");

        const auto cellWidth = [&] { return (map.positionOf(1, 0) - map.positionOf(0, 0)).x(); };
        QTest::keyClick(&map, Qt::Key_0);
        const double whole = cellWidth();
        QTest::keyClick(&map, Qt::Key_Plus);
        QVERIFY(cellWidth() > whole);
    }

    void colouredPixelsOpenAsAnImage() {
        WindowDriver& user = runWith("uchar4", "make_uchar4(30 * x, 60 * y, 200, 255)");
        QCOMPARE(user.widget<QComboBox>("View").currentText(), "Image");
        QTRY_COMPARE(colorAt(user.widget<ui::PicturePage>("Buffer image"), 2, 1), qRgb(60, 60, 200));
        answerDialogs({QString::fromStdString(m_box->folder() / "out.png")});
        press(user.window(), "Save…");
        QTRY_VERIFY(contains(message(), "Saved"));
        QVERIFY(QImage(QString::fromStdString(m_box->folder() / "out.png")).pixel(2, 1) == qRgb(60, 60, 200));
    }

    void aPlotSetsBeforeAgainstAfter() {
        WindowDriver& user = runWith("int", "10 * y + x");
        chooseIn("View", "Plot");
        chooseIn("Values", "Before and after");
        typeOver(user.widget("Go to index"), "3, 1\r");
        QTRY_COMPARE(message(), "out[3, 1] = 0 before, 31 after");
        chooseIn("View", "Histogram");
        QVERIFY(user.widget("Buffer histogram").isVisible());
    }

    void aVerdictLeadsToTheWorstElement() {
        WindowDriver& user = runWith("int", "x == 6 && y > 1 ? 0 : 10 * y + x");
        user.pick("Verify");
        user.fill("Expected out", "10 * i + j");
        user.keys("F5");
        KP_CONTAINS(
            user.reading("Verdict"),
            "2 of 32 elements in out differ from the formula. The worst is out[3, 6] = 0, where 36 is expected.");
        press(user.window(), "Show the worst element");
        QCOMPARE(user.widget<QComboBox>("Values").currentText(), "Expected and result");
        QTRY_VERIFY(contains(cellText(user.window(), "Buffer values", 3, 6), "36"));

        user.edit("x == 6", "x == 9");
        user.keys("F5");
        QCOMPARE(user.reading("Verdict"), "out equals the formula in all 32 elements.");
        user.fill("Expected out", "10 * i +");
        QVERIFY(!user.widget("Expected out").accessibleDescription().isEmpty());
    }

    void aSliderRunsTheKernelAgain() {
        WindowDriver& user = runWith("int", "gain * 10", "sliders.gain = '0, 5, 0.5'");
        QTest::keyClick(&user.widget<QSlider>("Slider for gain"), Qt::Key_Right);
        QCOMPARE(user.widget<QLineEdit>("gain").text(), "1.5");
        QTRY_COMPARE_WITH_TIMEOUT(cellText(user.window(), "Buffer values", 0, 0), "15", patienceMilliseconds);
    }

    void playGoesOnFromEachFrame() {
        WindowDriver& user = runWith("int", "x == 0 ? cell + 1 : tick");
        user.keysWithoutWaiting("F9");
        const auto frame = [&] { return static_cast<int>(user.session().lastRun().value().frame.number); };
        QTRY_VERIFY_WITH_TIMEOUT(frame() >= 5, patienceMilliseconds);
        QCOMPARE(user.widget<QComboBox>("View").currentText(), "Heat map");
        user.keys("F9");
        chooseIn("View", "Table");
        QTRY_COMPARE(cellText(user.window(), "Buffer values", 0, 1), std::to_string(frame()));
        QCOMPARE(cellText(user.window(), "Buffer values", 0, 0), std::to_string(frame() + 1));
        user.keys("F5");
        QTRY_COMPARE(cellText(user.window(), "Buffer values", 0, 0), "1");
    }

    void stepsAreAddedInTheirForm() {
        WindowDriver& user = runWith("int", "2 * cell + gain");
        user.pick("Steps");
        press(user.window(), "Add a step");
        user.fill("Step 2 gain", "10");
        user.fill("Step 2 Repeat", "2");
        KP_CONTAINS(visibleText(user.window()), "3 launches in all");
        user.fill("Step 2 Grid", "1");
        user.fill("Step 2 Block", "1");
        user.keys("F5");
        QTRY_COMPARE(cellText(user.window(), "Buffer values", 0, 0), "34");
        press(user.window(), "Remove step 2");
        user.keys("F5");
        QTRY_COMPARE(cellText(user.window(), "Buffer values", 0, 0), "1");
    }
};

KP_TEST(BufferViewsTest)

#include "buffer_views_test.moc"
