#include "core/project/project_file.h"
#include "tests/ui/window_driver.h"
#include "ui/kit/code/source_editor.h"
#include "ui/model/examples.h"

#include <QDropEvent>
#include <QLineEdit>
#include <QMimeData>

using namespace kp;
using namespace kp::test;
using namespace std::string_literals;

class FilesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void savingKeepsEncodingAndLineEnds() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(sandbox.write("k.cu", "// caf\xe9\r\n// end"));
        user.editor().SendScintilla(QsciScintillaBase::SCI_DOCUMENTEND);
        user.keys("Return");
        user.keys("Ctrl+S");
        QCOMPARE(sandbox.read("k.cu"), "// caf\xe9\r\n// end\r\n");

        user.edit("end", "→");
        answerDialogs({"Cancel"});
        user.keys("Ctrl+S");
        QVERIFY(user.workspace().isModified());
        answerDialogs({"Save as UTF-8"});
        user.keys("Ctrl+S");
        QCOMPARE(sandbox.read("k.cu"), "// café\r\n// →\r\n");
    }

    void settingsGoIntoAProjectAndNeverIntoTheSource() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(sandbox.write("saxpy.cu", saxpySource));
        user.fill("n", "77");
        user.keys("Ctrl+S");
        QCOMPARE(sandbox.read("saxpy.cu"), saxpySource);
        answerDialogs({"tuned"});
        press(user.widget("File message"), "Save project…");
        QVERIFY(!user.workspace().isModified());
        const fs::path file = sandbox.folder() / "tuned.kpad";
        QVERIFY(openProject(file) == user.workspace().project());
        QCOMPARE(user.settings().values().recentFiles, (std::vector{file, sandbox.folder() / "saxpy.cu"}));
    }

    void savingAProjectKeepsItsCommentsAndLinks() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        sandbox.write("k.cu", saxpySource);
        const fs::path file =
            sandbox.write("k.kpad", "# Week 3.\nformat = 1\nsource = 'k.cu'\n[launch.saxpy.arguments]\nn = 1 # Odd.\n");
        fs::create_hard_link(file, sandbox.folder() / "same.kpad");
        user.open(file);
        user.fill("n", "77");
        user.keys("Ctrl+S");
        KP_CONTAINS(sandbox.read("same.kpad"), "# Week 3.\nformat = 1\n");
        KP_CONTAINS(sandbox.read("same.kpad"), "n = \"77\" # Odd.\n");
    }

    void asksBeforeEditsAreLost() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        const fs::path other = sandbox.write("other.cu", saxpySource);
        user.keys("Ctrl+N");
        user.edit("scale", "mine");
        answerDialogs({"Cancel"});
        QVERIFY(!user.window().close());
        answerDialogs({"Save", QString::fromStdString(sandbox.folder() / "mine")});
        user.open(other);
        KP_CONTAINS(sandbox.read("mine.cu"), "void mine(");

        user.edit("saxpy", "lost");
        answerDialogs({"Discard"});
        QVERIFY(user.window().close());
        QCOMPARE(sandbox.read("other.cu"), saxpySource);
    }

    void aFileThatCannotBeOpenedOrSavedLosesNothing() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(sandbox.write("folder/saxpy.cu", saxpySource));
        for (const fs::path& bad : {sandbox.write("binary.cu", "\177ELF\2\1\1\0\0\0\0\0\0\0\0\0\2"s),
                                    sandbox.write("bad.kpad", "<b>["), sandbox.folder() / "absent.cu"}) {
            QVERIFY(!user.window().open(bad));
            KP_CONTAINS(user.banner("File message"), bad.filename().string());
            QCOMPARE(user.editor().contents(), saxpySource);
        }
        user.edit("saxpy", "kept");
        fs::remove_all(sandbox.folder() / "folder");
        user.keys("Ctrl+S");
        KP_CONTAINS(user.banner("File message"), "saxpy.cu");
        QVERIFY(user.workspace().isModified());
    }

    void outsideEditsAreFollowedOrReported() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        const fs::path file = sandbox.write("k.cu", "// one");
        user.open(file);
        for (const char* text : {"// two", "// three"}) {
            fs::rename(sandbox.write("new", text), file);
            QTRY_COMPARE(user.editor().contents(), text);
        }
        fs::remove(file);
        QTRY_VERIFY(contains(user.banner("Outside change"), "no longer on disk"));
        QVERIFY(user.workspace().isModified());
        sandbox.write("k.cu", "// four");
        QTRY_COMPARE(user.editor().contents(), "// four");
        QCOMPARE(user.banner("Outside change"), "");

        user.edit("four", "mine");
        sandbox.write("k.cu", "// theirs");
        QTRY_VERIFY(contains(user.banner("Outside change"), "has changed"));
        QCOMPARE(user.editor().contents(), "// mine");
        press(user.widget("Outside change"), "Reload");
        QCOMPARE(user.editor().contents(), "// theirs");
        user.editor().undo();
        QCOMPARE(user.editor().contents(), "// mine");
    }

    void savingNeverOverwritesAnUnseenChange() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(sandbox.write("k.cu", "// one"));
        user.edit("one", "mine");
        sandbox.write("k.cu", "// theirs");
        KP_REFUSES(user.workspace().source().save(), "another program");
        QCOMPARE(sandbox.read("k.cu"), "// theirs");
        press(user.widget("Outside change"), "Keep mine");
        user.keys("Ctrl+S");
        QCOMPARE(sandbox.read("k.cu"), "// mine");
    }

    void enterDoesNotOverwriteAnOutsideEdit() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(sandbox.write("k.cu", "// one"));
        user.edit("one", "mine");
        sandbox.write("k.cu", "// theirs");
        QTRY_VERIFY(contains(user.banner("Outside change"), "has changed"));
        bool wasAsked = false;
        QTimer enter;
        enter.callOnTimeout([&] {
            if (QWidget* dialog = QApplication::activeModalWidget()) {
                wasAsked = true;
                QTest::keyClick(dialog, Qt::Key_Return);
            }
        });
        enter.start(10);
        user.keys("Ctrl+S");
        QVERIFY(wasAsked);
        QCOMPARE(sandbox.read("k.cu"), "// theirs");
    }

    void aTypoInTheProjectFileIsShownUntilMended() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        sandbox.write("k.cu", saxpySource);
        const std::string head = "format = 1\nsource = 'k.cu'\n[launch.saxpy.arguments]\n";
        user.open(sandbox.write("k.kpad", head + "n = '1'\n"));
        sandbox.write("k.kpad", head + "n = '77\n");
        QTRY_VERIFY(contains(user.banner("Outside change"), "k.kpad:4:"));
        QVERIFY(!user.workspace().isModified());
        user.keys("Ctrl+S");
        user.fill("n", "5");
        answerDialogs({"Cancel"});
        user.keys("Ctrl+S");
        QCOMPARE(sandbox.read("k.kpad"), head + "n = '77\n");
        user.fill("n", "1");

        sandbox.write("k.kpad", head + "n = '77'\n");
        QTRY_COMPARE(user.widget<QLineEdit>("n").text(), "77");
        QCOMPARE(user.banner("Outside change"), "");
        QVERIFY(!user.workspace().isModified());
    }

    void unsavedWorkSurvivesACrash() {
        const Sandbox sandbox;
        const auto snapshots = [&] { return QDir(sandbox.folder() / "recovery").entryList({"*.json"}).size(); };
        {
            WindowDriver crashing(sandbox);
            crashing.open(sandbox.write("saxpy.cu", saxpySource));
            crashing.edit("a * x[i]", "a / x[i]");
            crashing.fill("n", "77");
            QTRY_COMPARE(snapshots(), 1);
            QTest::qWait(1000);

            WindowDriver second(sandbox);
            QTest::qWait(300);
            QCOMPARE(second.banner("Recovery"), "");
            QVERIFY(second.window().close());
            QCOMPARE(snapshots(), 1);
        }
        sandbox.write("saxpy.cu", "// changed meanwhile");
        WindowDriver user(sandbox);
        QTRY_VERIFY(contains(user.banner("Recovery"), "saxpy.cu"));
        press(user.widget("Recovery"), "Restore");
        user.waitUntilIdle();
        KP_CONTAINS(user.editor().contents(), "a / x[i]");
        QCOMPARE(user.widget<QLineEdit>("n").text(), "77");
        KP_CONTAINS(user.banner("Outside change"), "has changed");

        answerDialogs({"Discard"});
        QVERIFY(user.window().close());
        QCOMPARE(snapshots(), 0);
    }

    void aRecoveredHeaderIsCompiled() {
        const Sandbox sandbox;
        sandbox.write("value.h", "#define VALUE 111\n");
        {
            WindowDriver crashing(sandbox);
            crashing.open(sandbox.write("k.cu", "#include \"value.h\"\n__global__ void k(int* p) { *p = VALUE; }\n"));
            crashing.workspace().documents().back()->editor()->replaceContents("#define VALUE 777\n");
            QTRY_VERIFY(!QDir(sandbox.folder() / "recovery").entryList({"*.json"}).isEmpty());
        }
        WindowDriver user(sandbox);
        QTRY_VERIFY(!user.banner("Recovery").empty());
        press(user.widget("Recovery"), "Restore");
        user.waitUntilIdle();
        KP_CONTAINS(user.session().build()->ptx, ", 777;");
    }

    void readsTheStoredRecoveryFormat() {
        const Sandbox sandbox;
        sandbox.write("recovery/damaged.json", "{\"format\": 1, \"docu");
        sandbox.write("recovery/old.json",
                      replaceAll(readFile(repositoryFile("tests/ui/samples/recovery-1.json"), 1U << 20U), "/home/ada",
                                 sandbox.folder().string()));
        WindowDriver user(sandbox);
        QTRY_VERIFY(contains(user.banner("Recovery"), "fill.kpad"));
        press(user.widget("Recovery"), "Restore");
        user.waitUntilIdle();
        QCOMPARE(user.widget<QLineEdit>("out").text(), "zeros(64)");
        user.keys("Ctrl+S");
        KP_CONTAINS(sandbox.read("fill.cu"), "// caf\xe9\r\n");
        KP_CONTAINS(sandbox.read("fill.kpad"), "zeros(64)");
    }

    void readsTheStoredSettingsAndSparesLaterOnes() {
        const Sandbox sandbox;
        const fs::path file =
            sandbox.write("settings.json", readFile(repositoryFile("tests/ui/samples/settings-1.json"), 1U << 20U));
        ui::SettingsStore first(file);
        ui::SettingsStore second(file);
        QCOMPARE(first.values().theme, ui::ThemeChoice::Dark);
        QCOMPARE(first.values().zoom, 2);
        QCOMPARE(first.values().allowedOptions.at("/home/ada/fill.kpad").front(), "--pre-include=first.h");
        first.addRecentFile("/a.cu");
        second.addRecentFile("/b.cu");
        QCOMPARE(ui::SettingsStore(file).values().recentFiles,
                 (std::vector<fs::path>{"/b.cu", "/a.cu", "/home/ada/fill.kpad"}));

        sandbox.write("settings.json", "{\"format\": 99}");
        first.addRecentFile("/c.cu");
        QCOMPARE(sandbox.read("settings.json"), "{\"format\": 99}");
    }

    void anExampleKeepsItsEditsUntilReset() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        const QString title = ui::examples().front().title;
        press(user.window(), title);
        user.edit("// ", "// Mine: ");
        user.keys("Ctrl+S");
        user.keys("Ctrl+1");
        press(user.window(), title);
        KP_CONTAINS(user.editor().contents(), "Mine");
        answerDialogs({"Reset"});
        for (QAction* action : user.window().findChildren<QAction*>()) {
            if (action->text() == "Reset &Example…")
                action->trigger();
        }
        QVERIFY(!contains(user.editor().contents(), "Mine"));
    }

    void aDroppedFileOpens() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        const fs::path file = sandbox.write("a b/<i>é&.cu", saxpySource);
        QMimeData dropped;
        dropped.setUrls({QUrl::fromLocalFile(QString::fromStdString(file))});
        QDragEnterEvent enter({300, 300}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
        QDropEvent drop({300, 300}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
        QApplication::sendEvent(&user.window(), &enter);
        QApplication::sendEvent(&user.window(), &drop);
        QTRY_COMPARE(user.workspace().mainFile(), file);
        KP_CONTAINS(visibleText(user.window()), "<i>é&\n");
        QCOMPARE(user.window().windowTitle(), QString("<i>é&.cu – Kernelpad"));
    }
};

KP_TEST(FilesTest)
#include "files_test.moc"
