#include "core/lessons/course.h"
#include "core/project/project_file.h"
#include "tests/cli/kpad_report.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

class LessonTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    json kpad(const std::vector<std::string>& arguments, int status = 0) const {
        return kpadReport(m_box, arguments, status);
    }

private Q_SLOTS:
    void initTestCase() { fs::copy(repositoryFile("tests/samples/lesson-v1"), m_box.folder() / "own"); }

    void everyStarterFailsAndEverySolutionPasses() {
        const Course course(m_box.environment().lessonsFolder);
        QVERIFY(course.lessons().size() >= 14);
        for (const Lesson& lesson : course.lessons()) {
            const json verified = kpad({"lesson", "verify", lesson.id});
            QVERIFY2(verified["starter"][0]["status"] == "met", (lesson.id + ": the starter must compile").c_str());
            QVERIFY2(!lesson.text.summary.empty() && !lesson.text.hints.empty(), lesson.id.c_str());
            QVERIFY2(parseProject(formatProject(lesson.project, lesson.projectFile), lesson.projectFile) ==
                         lesson.project,
                     lesson.id.c_str());
        }
    }

    void editsAndProgressAreKept() {
        const fs::path source = kpad({"lesson", "show", "bounds"})["source"].get<std::string>();
        QVERIFY(kpad({"lesson", "check", "2"}, 1)["goals"][1]["status"] == "missed");
        fs::copy_file(source.parent_path() / "solution.cu", source, fs::copy_options::overwrite_existing);
        m_box.write(source.parent_path() / "bounds.kpad", "the learner's own launch does not count");
        kpad({"lesson", "show", "2"});
        QVERIFY(kpad({"lesson", "check", "02_bounds", "--device", "cpu"})["passed"] == true);
        const json lessons = kpad({"lesson", "list"})["lessons"];
        QVERIFY(lessons[0]["done"] == false && lessons[1]["done"] == true);
        KP_CONTAINS(kpad({"lesson", "show", "99"}, 2)["error"], "There is no lesson");
    }

    void formatOneOpensWhole() {
        const Lesson lesson = openLesson(m_box.folder() / "own/double.kpad");
        QVERIFY(lesson.text.title == "Doubling" && lesson.text.summary == "Double each element.");
        QVERIFY(lesson.text.hints == std::vector<std::string>{"Mind the <b>end</b>."});
        QVERIFY(contains(lesson.text.body, "# not a heading") && lesson.text.body.ends_with("Nothing."));
        QCOMPARE(LessonText::parse("# T\r\nOne.\r\n \r\nTwo.").summary, "One.");
        const LessonSetup& setup = lesson.project.lesson;
        QVERIFY(setup.cases.at(1).at(0).text == "100" && setup.timed.at(0).text == "1 << 20" &&
                setup.goals.size() == 1);

        fs::copy(repositoryFile("tests/samples/progress-v1"), m_box.folder() / "progress");
        const Course course(m_box.folder() / "progress");
        course.record("01_thread_index", {false, 1});
        const std::map<std::string, LessonProgress> expected{
            {"/home/p/class/week 1.kpad", {true, 0}}, {"01_thread_index", {true, 2}}, {"02_bounds", {false, 1}}};
        QVERIFY(course.progress() == expected);
        m_box.write("progress/progress.toml", "format = 2\n");
        KP_REFUSES(course.record("02_bounds", {true}), "needs a later Kernelpad");
        QCOMPARE(m_box.read("progress/progress.toml"), "format = 2\n");
    }

    void gradingSurvivesEverySubmission() {
        const std::string right = m_box.read("own/solution.cu");
        const auto submit = [&](const char* name, const std::string& text) {
            m_box.write(fs::path("class") / name, text);
        };
        submit("=cmd, \"right\".cu", "\xEF\xBB\xBF" + replaceAll(right, "\n", "\r\n"));
        submit("binary.cu", std::string("\x7F"
                                        "ELF\0\0\0\1",
                                        8));
        submit("broken.cu", "__global__ void twice(");
        submit("copier.cu", "#include \"solution.cu\"\n");
        submit("crash.cu", replaceAll(right, "x[i] *= 2", "*(volatile int*)8 = 2"));
        submit("empty/notes.txt", "");
        submit("hang.cu", replaceAll(right, "x[i] *= 2", "for (;;) ++*(volatile int*)(x + i)"));
        submit("nested/work/double.cu", right);
        submit("nested/work/scratch.cu", "");
        submit("renamed.cu", replaceAll(replaceAll(right, "int* x", "int* y"), "x[i]", "y[i]"));
        submit("starter.cu", m_box.read("own/double.cu"));
        submit("wasteful.cu", replaceAll(right, "x[i] *= 2", "x[i] = ((volatile int*)x)[i] + ((volatile int*)x)[i]"));
        submit("__MACOSX/._starter.cu", "");

        const json graded = kpad({"grade", "own/double.kpad", "class", "--timeout", "8", "-o", "marks.csv"});
        const std::vector<std::pair<std::string, std::string>> expected{{"=cmd, \"right\"", ""},
                                                                        {"binary", "binary.cu"},
                                                                        {"broken", "broken.cu:"},
                                                                        {"copier", "can include only its own files"},
                                                                        {"crash", "Line 4"},
                                                                        {"empty", "no .cu file"},
                                                                        {"hang", "not done after 8 s"},
                                                                        {"nested", ""},
                                                                        {"renamed", "x"},
                                                                        {"starter", "With n=1"},
                                                                        {"wasteful", "One read for each warp"}};
        QCOMPARE(graded["results"].size(), expected.size());
        for (std::size_t index = 0; const auto& [student, problem] : expected) {
            const json& result = graded["results"][index++];
            QVERIFY2(result["student"] == student && result["passed"] == problem.empty(), result.dump().c_str());
            KP_CONTAINS(result["problem"], problem);
        }
        KP_CONTAINS(m_box.read("marks.csv"), "\r\n\"'=cmd, \"\"right\"\"\",1,4,4,1,1,1,1,");
        KP_CONTAINS(kpad({"grade", "1", "absent"}, 2)["error"], "is not a folder");
    }

    void aTeachersMistakesAreNamed() {
        const std::string project = m_box.read("own/double.kpad");
        const auto errorWith = [&](const char* from, const char* to, int status) {
            m_box.write("own/other.kpad", replaceAll(project, from, to));
            return kpad({"lesson", "verify", "own/other.kpad"}, status)["error"].get<std::string>();
        };
        KP_CONTAINS(errorWith("global_loads", "globel_loads", 2), "The goal 'One read for each warp'");
        KP_CONTAINS(errorWith("double.md", "absent.md", 2), "absent.md");
        KP_CONTAINS(errorWith("<= 1", "< 1", 1), "The solution does not meet");
        KP_CONTAINS(errorWith("cases = [{ n = 1 }, { n = 100 }]", "", 1), "The starter meets all");
    }

    void aGpuShowsTheGain() {
        KP_SKIP_WITHOUT_GPU();
        kpad({"lesson", "export", "course"});
        const json checked = kpad({"lesson", "check", "coalescing", "course/05_coalescing/solution.cu"});
        QVERIFY(checked["median_us"] > 0 && checked["speedup"] > 0);
    }
};

KP_TEST(LessonTest)
#include "lesson_test.moc"
