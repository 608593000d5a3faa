#include "core/remote/remote_devices.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"
#include "tests/ui/window_driver.h"
#include "ui/shell/devices_dialog.h"

#include <QAbstractButton>
#include <QAccessible>
#include <QComboBox>
#include <QDir>
#include <QDirIterator>
#include <QListWidget>
#include <QMenuBar>
#include <QRegularExpression>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTimer>

using namespace kp;
using namespace kp::test;

namespace {

/// Those in view that take the focus, and that a screen reader could not name.
QStringList namelessControls(const QWidget& root) {
    QStringList nameless;
    for (QWidget* each : root.findChildren<QWidget*>()) {
        if (!each->isVisible() || (each->focusPolicy() & Qt::TabFocus) == 0 || each->focusProxy() != nullptr)
            continue;
        if (each->accessibleName().isEmpty() &&
            QAccessible::queryAccessibleInterface(each)->text(QAccessible::Name).isEmpty())
            nameless << QString("%1 in %2")
                            .arg(each->metaObject()->className(), each->parentWidget()->metaObject()->className());
    }
    return nameless;
}

} // namespace

class ShellTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { prepareWidgets(); }

    void everyControlHasAName() {
        const Sandbox box;
        WindowDriver user(box);
        QStringList nameless = namelessControls(user.window());
        press(user.window(), "Heat on a plate");
        user.waitUntilIdle();
        for (const char* keys :
             {"F7",    "F5",    "Alt+1",        "Alt+2",        "Alt+3",        "Alt+4",        "Alt+5",
              "Alt+6", "Alt+7", "Ctrl+Shift+H", "Ctrl+Shift+T", "Ctrl+Shift+L", "Ctrl+Shift+Y", "Ctrl+Shift+B",
              "Alt+8", "Alt+9", "Alt+0",        "Ctrl+H",       "Ctrl+3",       "Ctrl+4"}) {
            user.keys(keys);
            nameless << namelessControls(user.window());
        }
        press(user.window(), "Begin");
        user.keys("F1");
        nameless << namelessControls(user.window());
        nameless.removeDuplicates();
        QCOMPARE(nameless.join("; "), "");
    }

    void noTwoCommandsShareAKey() {
        const Sandbox box;
        WindowDriver user(box);
        QStringList keys;
        for (const QAction* action : user.window().menuBar()->findChildren<QAction*>()) {
            for (const QKeySequence& key : action->shortcuts()) {
                QVERIFY2(key.isEmpty() || !keys.contains(key.toString()), qPrintable(key.toString()));
                keys << key.toString();
            }
        }
        QVERIFY(keys.contains("F1"));
    }

    void theManualHasEveryPageAndItsLinksLeadSomewhere() {
        const Sandbox box;
        WindowDriver user(box);
        user.keys("Ctrl+3");
        user.keys("F1");
        const auto& text = user.widget<QTextBrowser>("Manual");
        QVERIFY(text.toPlainText().startsWith("The Cache mode"));
        typeOver(user.widget("Search the manual"), "srun");
        QCOMPARE(text.textCursor().selectedText(), "srun");

        const auto& list = user.widget<QListWidget>("Pages");
        QStringList listed;
        for (int row = 0; row < list.count(); ++row) {
            if (list.item(row)->flags() != Qt::NoItemFlags)
                listed << ":/manual/docs/" + list.item(row)->data(Qt::UserRole).toString();
        }
        QStringList pages;
        for (QDirIterator files(":/manual/docs", {"*.md"}, QDir::Files, QDirIterator::Subdirectories); files.hasNext();)
            pages << files.next();
        listed.sort();
        pages.sort();
        QCOMPARE(listed, pages);

        const auto follow = [&](const char* link) {
            Q_EMIT user.widget<QTextBrowser>("Manual").anchorClicked(QUrl(link));
            return text.textCursor().block().text();
        };
        const auto hasPicture = [&](const char* name) {
            return text.document()->resource(QTextDocument::ImageResource, QUrl(name)).value<QImage>().width() > 1;
        };
        QCOMPARE(follow("../tutorial.md#find-a-bug"), "Find a bug");
        QVERIFY(hasPicture("images/race.png"));
        QCOMPARE(follow("guide/speed.md#time-it"), "Time it");
        QVERIFY(hasPicture("images/assembly.png"));
        QCOMPARE(follow("#compare-two-versions"), "Compare two versions");
        QCOMPARE(follow("tuning.md#use-the-results"), "Use the results");
    }

    void aPresentationEnlargesAndLeavesNoTrace() {
        const Sandbox box;
        WindowDriver user(box);
        user.open(box.write("k.cu", saxpySource));
        const auto sizes = [&] {
            return std::pair(user.editor().textHeight(0), user.widget("Kernel").fontMetrics().height());
        };
        const auto usual = sizes();
        KP_CONTAINS(visibleText(user.window()), "Line 1, column 1");
        user.keys("F11");
        // The screen of these tests is smaller than the window can be, so whether it is filled cannot be told.
        QVERIFY(!contains(visibleText(user.window()), "Line 1, column 1"));
        QVERIFY(sizes().first > usual.first);
        QTRY_VERIFY(sizes().second > usual.second);
        QVERIFY(user.window().close());
        QTRY_VERIFY(sizes() == usual);
        QVERIFY(user.settings().values().zoom == 0 && user.settings().values().showsAssembly);
    }

    void exportsTheLastRun() {
        const Sandbox box;
        WindowDriver user(box);
        user.open(box.write("k.cu", saxpySource));
        user.pick("Export Run as HTML…");
        KP_CONTAINS(user.banner("File message"), "no run");
        user.keys("F5");
        answerDialogs({QString::fromStdString(box.folder() / "run.html")});
        user.pick("Export Run as HTML…");
        QTRY_VERIFY_WITH_TIMEOUT(contains(user.banner("File message"), "Exported"), patienceMilliseconds);
        KP_CONTAINS(box.read("run.html"), "<polyline");

        box.write("outside.h", "// Not for the page.\n");
        user.open(box.write("p/k.cu", fmt::format("#include \"../outside.h\"\n{}", saxpySource)));
        user.keys("F5");
        answerDialogs({QString::fromStdString(box.folder() / "other.html")});
        user.pick("Export Run as HTML…");
        QTRY_VERIFY_WITH_TIMEOUT(contains(user.banner("File message"), "outside the project"), patienceMilliseconds);
        QVERIFY(!contains(box.read("other.html"), "Not for the page"));
        press(user.widget("File message"), "Include everything");
        QTRY_VERIFY_WITH_TIMEOUT(contains(box.read("other.html"), "Not for the page"), patienceMilliseconds);
    }

    void aRemoteDeviceIsAddedUsedAndLost() {
        const Sandbox box;
        const std::string script = box.write("queue.sh", "cd \"${0%/*}\"; echo 'job 7 is queued' >&2; until [ -e go ]; "
                                                         "do sleep 0.02; done; echo $$ > id; exec \"$1\" worker");
        WindowDriver user(box);
        user.open(box.write("k.cu", saxpySource));
        QTimer::singleShot(0, [&] {
            const QWidget& dialog = *user.window().findChild<ui::DevicesDialog*>();
            typeOver(named(dialog, "Name"), "far");
            typeOver(named(dialog, "Or a command"),
                     QString::fromStdString(fmt::format("sh '{}' '{}'", script, kpadPath().string())));
            press(dialog, "Connect");
        });
        user.pick("Remote Devices…");
        QTRY_VERIFY(contains(user.banner("Remote link"), "far: job 7 is queued"));
        user.keys("F5"); // The wait holds nothing up.
        QVERIFY(user.session().lastRun().value().device.id.host.empty());

        box.write("go", "");
        QTRY_VERIFY_WITH_TIMEOUT(user.widget<QComboBox>("Device").currentText().startsWith("far · "),
                                 patienceMilliseconds);
        user.keys("F5");
        QVERIFY(user.session().lastRun().value().device.id.host == "far" && user.session().hasBuffers());
        box.run({"sh", "-c",
                 "kill -9 $(cat id); while grep -qs '^State:.[^Z]' /proc/$(cat id)/status; do sleep 0.02; done; sleep "
                 "0.3; rm id"});
        user.keys("F5");
        QVERIFY(user.session().hasBuffers());

        const fs::path worker = fs::path("/proc") / trim(box.read("id"));
        choose(user.widget<QComboBox>("Device"), QString::fromStdString(simulatorInfo().name));
        QTRY_VERIFY(!fs::exists(worker));
    }

    void liveModeRunsAgainOnTheSameKindOfDeviceElsewhere() {
        const Sandbox box;
        const Environment environment = box.environment();
        RemoteDevices remotes(environment.devicesFile);
        remotes.put({.name = "far", .command = {kpadPath().string(), "worker"}});
        WindowDriver user(box);
        user.open(box.write("k.cu", saxpySource));
        user.pick("Live: Run While Typing");
        user.waitUntilSettled();
        const DeviceId here = user.session().lastRun().value().device.id;

        choose(user.widget<QComboBox>("Device"), "far");
        QTRY_COMPARE_WITH_TIMEOUT(user.session().lastRun().value().device.id.host, "far", patienceMilliseconds);
        const DeviceId there = user.session().lastRun().value().device.id;
        QVERIFY(there.kind == here.kind && there.index == here.index);
    }

    void withoutACompilerItOffersToFetchOne() {
        const Sandbox box;
        Environment bare = box.environment();
        bare.toolkit = {};
        WindowDriver user(box, bare);
        KP_CONTAINS(user.banner("Compiler"), "NVIDIA's licence");
    }
};

KP_TEST(ShellTest)
#include "shell_test.moc"
