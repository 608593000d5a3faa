#include "core/analysis/occupancy/occupancy_advice.h"
#include "core/analysis/occupancy/target_table.h"
#include "tests/support/sample_binaries.h"
#include "tests/ui/window_driver.h"
#include "ui/kit/code/source_editor.h"
#include "ui/playground/resources/resource_table.h"

#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QTableView>

#include <random>

using namespace kp;
using namespace kp::test;
using Column = ui::ResourceModel::Column;

namespace {

constexpr std::string_view sharedTileSource = R"(#if __CUDA_ARCH__ == 750
#error no Turing here
#endif
__global__ void tiled(float* x, int n) {
    __shared__ float tile[4096];
    tile[threadIdx.x] = x[n];
    __syncthreads();
    x[threadIdx.x] = tile[n];
}
__global__ void plain(float* x) { *x = 1; }
)";

/// A window with that source open for sm_90, in blocks of 128.
class ResourcesDesk {
public:
    explicit ResourcesDesk(const QString& pane) : user(box) {
        user.open(box.write("tiled.cu", sharedTileSource));
        user.workspace().editProject([](Project& project) { project.targets = {{90}}; });
        user.keys("Ctrl+B");
        user.fill("Block", "128");
        user.keys(pane);
    }

    std::string label(const QString& name) { return user.widget<QLabel>(name).text().toStdString(); }
    std::string note(const QString& name) { return user.widget(name).accessibleDescription().toStdString(); }
    int rows() { return user.widget<QTableView>("Kernel across targets").model()->rowCount(); }
    std::string cell(int row, int column) { return cellText(user.window(), "Kernel across targets", row, column); }
    std::size_t cachedBuilds() const {
        const fs::recursive_directory_iterator files(box.cacheRoot());
        return std::count_if(begin(files), end(files),
                             [](const auto& each) { return each.path().extension() == ".kpe"; });
    }

    Sandbox box;
    WindowDriver user;
};

} // namespace

#define KP_BECOMES(actual, expected) QTRY_COMPARE_WITH_TIMEOUT(actual, expected, patienceMilliseconds)

class ResourcesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void followsTheLaunchFormAsItIsTyped() {
        ResourcesDesk desk("Alt+0");
        QCOMPARE(desk.user.reading("Resource: Shared"), "16 KiB");
        QCOMPARE(desk.user.reading("Occupancy"), "81.2%");
        KP_CONTAINS(desk.label("What limits occupancy"), "Limited by shared memory");
        KP_CONTAINS(desk.label("What would raise occupancy"), "at most 15,616 bytes");

        desk.user.fill("Block", "64 *");
        QCOMPARE(desk.user.reading("Occupancy"), "40.6%");
        desk.user.fill("Block", "2048");
        KP_CONTAINS(desk.label("What limits occupancy"), "cannot launch");
        desk.user.fill("x", "nonsense(");

        std::mt19937 random(7);
        for (int round = 0; round < 12; ++round) {
            const BlockShape shape{{1 + static_cast<std::uint32_t>(random() % 1024)},
                                   static_cast<std::uint32_t>(random() % (1U << (random() % 19)))};
            desk.user.fill("Block", QString::number(shape.threads.x));
            desk.user.fill("Shared bytes", QString::number(shape.dynamicSharedBytes));
            const Occupancy expected = occupancyOf(occupancyInputFor(*desk.user.session().kernel(), {90}, shape));
            QCOMPARE(desk.user.reading("Occupancy"), formatOccupancy(expected.warps, expected.maxWarps));
        }
    }

    void showsWhatALiveEditChangedAndTakesNoFocus() {
        ResourcesDesk desk("Alt+0");
        desk.user.keys("Ctrl+E");
        desk.user.edit("4096", "8192");
        KP_BECOMES(desk.user.reading("Resource: Shared"), "32 KiB");
        QCOMPARE(desk.label("Change: Shared"), "▲ 16 KiB");
        QCOMPARE(desk.label("Change: Occupancy"), "▼ 28");
        QCOMPARE(desk.note("Local memory warning"), "");

        desk.user.edit("8192", "8192 +");
        KP_BECOMES(desk.user.session().isOutdated(), true);
        QCOMPARE(desk.user.reading("Resource: Shared"), "32 KiB");
        QCOMPARE(desk.user.currentResultTab(), "Timing");
        QVERIFY(desk.user.editor().hasFocus());

        desk.user.edit("__shared__ float tile[8192 +]", "float tile[256]");
        KP_BECOMES(desk.user.reading("Resource: Local"), "1 KiB");
        QCOMPARE(desk.label("Change: Shared"), "▼ 32 KiB");
        KP_CONTAINS(desk.note("Local memory warning"), "an array indexed by a variable");
    }

    void warnsOfSpills() {
        ResourcesDesk desk("Alt+0");
        answerDialogs({"Discard"});
        desk.user.open(
            desk.box.write("probes.cu", readFile(repositoryFile("tests/samples/occupancy/probes.cu"), 9999)));
        desk.user.workspace().editProject([](Project& project) { project.kernel = "bound256"; });
        KP_CONTAINS(desk.note("Local memory warning"), "Registers spill");
    }

    void readsACurveByPointerAndByKeys() {
        ResourcesDesk desk("Alt+0");
        QWidget& curve = desk.user.widget("Occupancy by block size");
        QCOMPARE(curve.accessibleDescription(), "128: 81.2%, 13 blocks");
        QTest::keyClick(&curve, Qt::Key_Right);
        QCOMPARE(curve.accessibleDescription(), "160: 93.8%, 12 blocks");
        QTest::keyClick(&curve, Qt::Key_Escape);
        QCOMPARE(curve.accessibleDescription(), "128: 81.2%, 13 blocks");
        const QPointF end(curve.width() - 1, curve.height() / 2.0);
        QMouseEvent move(QEvent::MouseMove, end, curve.mapToGlobal(end), Qt::NoButton, {}, {});
        QCoreApplication::sendEvent(&curve, &move);
        QCOMPARE(curve.accessibleDescription(), "1,024: 100%, 2 blocks");
    }

    void compilesForAnotherTargetOrSaysThatItEstimates() {
        ResourcesDesk desk("Alt+0");
        auto& chooser = desk.user.widget<QComboBox>("Target for resources");
        choose(chooser, "sm_86 · RTX 3090");
        QCOMPARE(desk.user.reading("Occupancy"), "41.7%");
        QTRY_VERIFY_WITH_TIMEOUT(!contains(visibleText(desk.user.widget("Resources")), "Compiling"),
                                 patienceMilliseconds);
        QCOMPARE(desk.note("Estimate"), "");
        choose(chooser, "sm_75 · T4");
        KP_BECOMES(contains(desk.note("Estimate"), "no Turing here"), true);
        QCOMPARE(desk.user.reading("Occupancy"), "50%");
        QCOMPARE(desk.user.session().build()->target.name(), "sm_90");
    }

    void comparesTargetsOnlyWhileShown() {
        ResourcesDesk desk("Alt+1");
        const QAbstractItemModelTester tester(desk.user.widget<QTableView>("Kernel across targets").model());
        const std::size_t before = desk.cachedBuilds();
        QCOMPARE(desk.rows(), 0);
        desk.user.keys("Alt+5");
        QCOMPARE(desk.rows(), 6);
        QCOMPARE(desk.cell(3, Column::Share), "81.2%");
        KP_BECOMES(desk.cell(5, Column::Share), "41.7%");
        KP_CONTAINS(desk.cell(0, Column::Registers), "tiled.cu:2: ");
        QCOMPARE(desk.cell(1, Column::Limit), "shared memory");
        QCOMPARE(desk.cachedBuilds(), before + 4);

        desk.user.fill("Block", "512");
        QCOMPARE(desk.cell(5, Column::Share), "100%");
        for (const char* size : {"4095", "4094", "1024"}) {
            desk.user.edit(desk.user.editor().contents().substr(desk.user.editor().contents().find("tile[") + 5, 4),
                           size);
            desk.user.waitUntilSettled();
        }
        KP_BECOMES(desk.cell(5, Column::Shared), "4 KiB");
        QCOMPARE(desk.cell(1, Column::Shared), "4 KiB");
    }

    void remembersWhichTargetsWerePicked() {
        ResourcesDesk desk("Alt+5");
        QMenu& menu = *desk.user.widget<QPushButton>("Choose targets").menu();
        menu.popup({});
        for (QAction* action : menu.actions()) {
            if (action->text().startsWith("sm_75") || action->text().startsWith("sm_86"))
                QTest::mouseClick(&menu, Qt::LeftButton, {}, menu.actionGeometry(action).center());
        }
        QVERIFY(menu.isVisible());
        menu.close();
        QCOMPARE(desk.cell(0, Column::Name), "sm_80 · A100");
        QCOMPARE(desk.cell(1, Column::Name), "sm_86 · RTX 3090");
        QVERIFY(ui::SettingsStore(desk.box.folder() / "settings.json").values().comparedTargets.back() == Target{86});
    }

    void choosesAKernelFromTheComparison() {
        ResourcesDesk desk("Alt+5");
        press(desk.user.window(), "Compare: Kernels");
        QCOMPARE(cellText(desk.user.window(), "Kernels", 0, Column::Threads), "128");
        QCOMPARE(cellText(desk.user.window(), "Kernels", 1, Column::Share), "100%");
        clickCell(desk.user.window(), "Kernels", 1);
        QTest::keyClick(&desk.user.widget("Kernels"), Qt::Key_Return);
        QCOMPARE(desk.user.session().kernel()->name, "plain");
    }

    void saysWhatABinaryDoesNotRecord() {
        ResourcesDesk desk("Alt+0");
        const auto launch = [&](const char* sample) {
            desk.user.workspace().open(desk.box.write(sample, sampleContents(sample)));
            desk.user.keys("Ctrl+B");
        };
        launch("12.8-sm_90a.cubin");
        QCOMPARE(desk.user.reading("Resource: Spills"), "–");
        QVERIFY(desk.user.reading("Occupancy").ends_with('%'));
        launch("11.8-compute_90.ptx");
        KP_BECOMES(contains(desk.label("What limits occupancy"), "no machine code"), true);
        QCOMPARE(desk.user.reading("Occupancy"), "–");
    }
};

KP_TEST(ResourcesTest)

#include "resources_test.moc"
