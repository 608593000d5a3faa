#include "tests/ui/window_driver.h"
#include "ui/playground/profile/access_view.h"

using namespace kp;
using namespace kp::test;

namespace {

ui::AccessScene sceneOf(MemorySpace space, unsigned bytes, unsigned stride, unsigned first, LaneMask lanes) {
    WarpAccess access{.pattern = {.space = space, .lanes = lanes, .bytesPerLane = bytes},
                      .array = "x",
                      .elementBytes = bytes,
                      .warp = 1};
    for (unsigned lane = 0; lane < warpLanes; ++lane)
        access.pattern.offsets.at(lane) = std::uint64_t{bytes} * (first + lane * stride);
    return {access, {10, 3, 2}, "k.cu:3", "y[i] = x[i];"};
}

} // namespace

class AccessViewTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { prepareWidgets(); }

    void everyActiveLaneCanBeReachedInMemory_data() {
        QTest::addColumn<bool>("isGlobal");
        QTest::addColumn<unsigned>("bytes");
        QTest::addColumn<unsigned>("stride");
        QTest::addColumn<unsigned>("first");
        QTest::addColumn<LaneMask>("lanes");
        QTest::newRow("coalesced") << true << 4U << 1U << 0U << ~0U;
        QTest::newRow("misaligned") << true << 4U << 1U << 1U << ~0U;
        QTest::newRow("strided") << true << 4U << 4096U << 0U << ~0U;
        QTest::newRow("bytes") << true << 1U << 1U << 0U << ~0U;
        QTest::newRow("partial, 8 bytes") << true << 8U << 3U << 0U << 0x00F0FF0FU;
        QTest::newRow("16 bytes") << true << 16U << 1U << 0U << ~0U;
        QTest::newRow("2-way") << false << 4U << 2U << 0U << ~0U;
        QTest::newRow("32-way") << false << 4U << 32U << 5U << ~0U;
        QTest::newRow("shared, 16 bytes") << false << 16U << 2U << 0U << ~0U;
        QTest::newRow("one lane") << false << 4U << 0U << 9U << 0x100U;
    }

    void everyActiveLaneCanBeReachedInMemory() {
        QFETCH(const bool, isGlobal);
        QFETCH(const unsigned, bytes);
        QFETCH(const unsigned, stride);
        QFETCH(const unsigned, first);
        QFETCH(const LaneMask, lanes);
        constexpr QSize size(640, 330);
        constexpr int belowTheLanes = 64;
        const ui::AccessPicture picture(
            sceneOf(isGlobal ? MemorySpace::Global : MemorySpace::Shared, bytes, stride, first, lanes), size);
        LaneMask reached = 0;
        for (int y = belowTheLanes; y < size.height(); y += 3) {
            for (int x = 0; x < size.width(); x += 6) {
                if (const ui::LitLane lane = picture.laneAt(QPointF(x, y)))
                    reached |= 1U << *lane;
            }
        }
        QCOMPARE(reached, lanes);
    }

    void aLitLaneTellsItsThreadElementAndAddress() {
        ui::AccessView view;
        view.resize(640, 330);
        view.show();
        view.display(sceneOf(MemorySpace::Shared, 4, 2, 0, 0x0FFFFFFEU));
        KP_CONTAINS(view.accessibleDescription().toStdString(), "2-way bank conflict");
        const QImage unlit = view.grab().toImage();

        QTest::keyClick(&view, Qt::Key_Right);
        QCOMPARE(view.accessibleDescription(), "Lane 0, thread (2,0,1), takes no part");
        for (int step = 0; step < 17; ++step)
            QTest::keyClick(&view, Qt::Key_Right);
        QCOMPARE(view.accessibleDescription().simplified(),
                 "Lane 17, thread (9,1,1): x[34] at x + 136 bytes, bank 2, turn 2");
        QVERIFY(view.grab().toImage() != unlit);

        QTest::mouseMove(view.windowHandle(), {615, 46});
        QTRY_VERIFY(view.accessibleDescription().startsWith("Lane 31 has no thread"));
    }
};

KP_TEST(AccessViewTest)
#include "access_view_test.moc"
