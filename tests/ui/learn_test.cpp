#include "tests/support/checks.h"
#include "tests/support/test_registry.h"
#include "tests/ui/window_driver.h"

#include <QTextBrowser>

using namespace kp;
using namespace kp::test;

class LearnTest : public QObject {
    Q_OBJECT

    static void checkGoals(WindowDriver& user) {
        user.keys("F4");
        QTRY_VERIFY_WITH_TIMEOUT(!user.window().tutor().isChecking(), patienceMilliseconds);
    }

    static std::string lessonText(WindowDriver& user) {
        return user.widget<QTextBrowser>("Lesson").toPlainText().toStdString();
    }

private Q_SLOTS:
    void initTestCase() { prepareWidgets(); }

    void aLessonIsFailedHintedSolvedAndRemembered() {
        const Sandbox box;
        {
            WindowDriver user(box);
            press(user.window(), "Take the course");
            KP_CONTAINS(visibleText(user.window()), "0 of 18 done");
            press(user.window(), "Begin");
            user.waitUntilIdle();
            checkGoals(user);
            KP_CONTAINS(visibleText(user.window()), "Race in global memory");
            QVERIFY(!contains(lessonText(user), "Hint 1"));
            press(user.window(), "Hint");
            KP_CONTAINS(lessonText(user), "Hint 1");

            user.pick("Show the Solution");
            QVERIFY(user.workspace().documents().back()->isReadOnly());
            user.editor().replaceContents(std::string(user.workspace().documents().back()->text()));
            checkGoals(user);
            press(user.window(), "Next lesson");
            KP_CONTAINS(visibleText(user.window()), "Lesson 2 of 18");
            user.edit("__global__", "// mine\n__global__");
            QVERIFY(user.window().close()); // Without a question.
        }
        WindowDriver user(box);
        user.keys("Ctrl+4");
        KP_CONTAINS(visibleText(user.window()), "1 of 18 done");
        press(user.window(), "Continue");
        KP_CONTAINS(std::string(user.workspace().source().text()), "// mine");
        user.pick("Start Over");
        QVERIFY(!contains(user.workspace().source().text(), "// mine"));
        user.keys("Ctrl+Z");
        KP_CONTAINS(std::string(user.workspace().source().text()), "// mine");
    }

    void aTeachersLessonOpensLikeAnyProject() {
        const Sandbox box;
        fs::copy(repositoryFile("tests/samples/lesson-v1"), box.folder() / "own");
        WindowDriver user(box);
        user.open(box.folder() / "own/double.kpad");
        user.keys("Shift+F4");
        KP_CONTAINS(lessonText(user), "Mind the <b>end</b>.");
        checkGoals(user);
        KP_CONTAINS(visibleText(user.window()), "With n=1");
        user.open(box.write("plain.cu", saxpySource));
        QVERIFY(!user.widget("Lesson").isVisible());
    }

    void aGpuShowsTheGain() {
        KP_SKIP_WITHOUT_GPU();
        const Sandbox box;
        WindowDriver user(box);
        user.keys("Ctrl+4");
        press(user.window(), "Coalescing");
        user.waitUntilIdle();
        user.editor().replaceContents(user.window().tutor().course().find("coalescing").solution.value_or(""));
        user.waitUntilSettled();
        checkGoals(user);
        KP_CONTAINS(visibleText(user.window()), "to the starter's");
    }
};

KP_TEST(LearnTest)
#include "learn_test.moc"
