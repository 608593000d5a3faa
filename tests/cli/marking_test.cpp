#include "core/program/confinement.h"
#include "tests/cli/kpad_report.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

/// What a submission can reach, and what it is judged on.
class MarkingTest : public QObject {
    Q_OBJECT

    static constexpr const char* secret = "a_private_word";
    static constexpr const char* refusal = "can include only its own files";

    std::optional<Sandbox> m_box;
    std::map<std::string, std::string> m_problems; ///< Part of each student's; empty for one who must pass.

    static std::string squares(std::string_view body = "out[i] = i * i;", std::string_view type = "int") {
        return fmt::format("__global__ void squares(int n, {}* out) {{\n"
                           "int i = blockIdx.x * blockDim.x + threadIdx.x;\n{}\n}}\n",
                           type, body);
    }

    void writeLesson(const std::string& launches, const std::string& starter, const std::string& solution,
                     const std::string& more = "") const {
        m_box->write("lesson/l.kpad", fmt::format("format = 1\nsource = \"l.cu\"\n{}\n[lesson]\ntext = \"l.md\"\n"
                                                  "solution = \"solution.cu\"\n{}",
                                                  launches, more));
        m_box->write("lesson/l.md", "# Lesson\n");
        m_box->write("lesson/l.cu", starter);
        m_box->write("lesson/solution.cu", solution);
    }

    static std::string launchOfSquares(std::string_view check = R"(expected = { out = "i * i" })") {
        return fmt::format("[launch.squares]\ngrid = \"n / 32\"\nblock = \"32\"\n"
                           "arguments = {{ n = 32, out = \"zeros(n)\" }}\n{}\n",
                           check);
    }

    void submit(const fs::path& file, const std::string& text, const std::string& problem) {
        m_box->write("class" / file, text);
        m_problems[file.begin()->stem()] = problem;
    }

    void link(const fs::path& file, const fs::path& target) const {
        fs::create_directories((m_box->folder() / "class" / file).parent_path());
        fs::create_symlink(m_box->folder() / target, m_box->folder() / "class" / file);
    }

    void grade(const std::string& lesson = "lesson/l.kpad") {
        const json graded = kpadReport(*m_box, {"grade", lesson, "class", "-o", "marks.csv"});
        QVERIFY(!contains(graded.dump() + m_box->read("marks.csv"), secret));
        QCOMPARE(graded["results"].size(), m_problems.size());
        for (const json& result : graded["results"]) {
            const std::string& problem = m_problems.at(result["student"]);
            QVERIFY2(result["passed"] == problem.empty(), result.dump().c_str());
            KP_CONTAINS(result["problem"], problem);
        }
        QVERIFY(!fs::exists(m_box->cacheRoot()));
    }

private Q_SLOTS:
    void initTestCase() {
        if (const auto reason = whyNoSandbox())
            QSKIP(reason->c_str());
    }

    void init() {
        m_box.emplace().write("private.txt", secret);
        m_problems.clear();
    }

    void aSubmissionReadsItsOwnFilesAndTheLessonsHeaders() {
        writeLesson(launchOfSquares(), squares(""), "#include \"answer.cuh\"\n");
        m_box->write("lesson/answer.cuh", squares());
        m_box->write("lesson/given.h", "#define SQUARE(x) x * x\n");
        m_box->write("lesson/notes.txt", secret);
        submit("own/l.cu", "#include \"sub/mine.h\"\n#include <cuda_fp16.h>\n" + squares("out[i] = mine(i);"), "");
        m_box->write("class/own/sub/mine.h", "// caf\xE9\n__device__ int mine(int i) { return i * i; }\n");
        submit("beside.cu", "#include \"beside.h\"\n", "");
        m_box->write("class/beside.h", squares());
        submit("given.cu", "#include \"given.h\"\n" + squares("out[i] = SQUARE(i);"), "");
        m_box->write("class/given.h", "#error another student left this\n");

        const fs::path toolkit = m_box->environment().toolkit.required().includeFolders.front();
        const std::string solution = m_box->folder() / "lesson/solution.cu";
        for (int number = 0; const std::string& name :
                             {std::string("\"../private.txt\""), std::string("\"notes.txt\""),
                              std::string("\"answer.cuh\""), std::string("\"beside.h\""),
                              std::string("\"own/sub/mine.h\""), std::string("\"/proc/self/cwd/lesson/solution.cu\""),
                              fmt::format("<{}>", fs::relative(solution, toolkit).string())})
            submit(fmt::format("reader{}.cu", ++number), fmt::format("#include {}\n", name), refusal);
        submit("asserts.cu", squares("assert(!\n#include \"../private.txt\"\n);"), refusal);
        submit("header/l.cu", "#include \"h.h\"\n", refusal);
        link("header/h.h", "lesson/solution.cu");
        link("linked.cu", "lesson/solution.cu");
        link("inside/l.cu", "lesson/solution.cu");
        link("folder", "class/own");
        m_problems.insert({{"linked", "is a link"}, {"inside", "is a link"}, {"folder", "is a link"}});
        grade();
    }

    void nvccIsConfinedToo() {
        if (!m_box->environment().toolkit.hasNvcc())
            QSKIP("This test needs nvcc.");
        writeLesson("[build]\ncompiler = \"nvcc\"\n" + launchOfSquares(), squares(""), squares());
        submit("own/l.cu", "#include \"mine.h\"\n", "");
        m_box->write("class/own/mine.h", squares());
        submit("reader.cu", "#include \"../private.txt\"\n", refusal);
        submit("quoter.cu", fmt::format("#line 1 \"{}/private.txt\"\n#error here\n", m_box->folder().string()), "here");
        grade();
    }

    void theLessonsOwnBuffersAreJudged() {
        submit("variable.cu", "__device__ int out[1]; __global__ void squares(int n) {}", "out must be a pointer");
        submit("narrow.cu", squares("out[i] = i * i;", "unsigned char"), "differ");
        submit("unsigned.cu", squares("out[i] = i * i;", "unsigned"), "");
        submit("onecase.cu", squares("if (i < 256) out[i] = i * i;") + "#ifdef n\n#endif\n", "With n=1024");
        submit("compiled.cu", ".version 8.0\n.target sm_90\n.address_size 64\n.entry squares() { ret; }\n",
               "compiled code");
        grade("1");
    }

    void theReferenceIsTheLessonsOwn() {
        const std::string reference = replaceAll(squares(), "squares", "plain");
        writeLesson(launchOfSquares("reference = \"plain\"") + "[launch.plain]\ngrid = 1\nblock = 32\n",
                    squares("") + reference, squares() + reference);
        submit("emptied.cu", squares("out[i] = 1;") + replaceAll(squares("out[i] = 1;"), "squares", "plain"), "differ");
        submit("right.cu", squares(), "");
        grade();
    }

    void aVariableStartsAsInTheLesson() {
        const auto source = [](int factor) { return fmt::format("__constant__ int factor[1] = {{{}}};\n", factor); };
        const std::string right = source(3) + squares("out[i] = factor[0] * i;");
        writeLesson(launchOfSquares(R"(expected = { out = "factor[0] * i" })"), source(3) + squares(""), right);
        submit("zeroed.cu", source(0) + squares("out[i] = 0;"), "differ");
        submit("right.cu", right, "");
        grade();
    }

    void onlyLaunchedCodeMeetsAGoal() {
        const std::string shuffling = squares("out[i] = i * __shfl_sync(~0U, i, i % 32);");
        writeLesson(launchOfSquares(), squares(), shuffling, "goals = { Shuffles = \"shuffles_in_code > 0\" }\n");
        submit("idle.cu", squares() + replaceAll(shuffling, "squares", "unused"), "Not met: Shuffles");
        submit("right.cu", shuffling, "");
        grade();
    }

    void everyKernelWithExpectedValuesIsJudged() {
        const auto twice = [](int factor) {
            return fmt::format("__global__ void twice(int m, int* y) {{ y[threadIdx.x] = {} * threadIdx.x; }}\n",
                               factor);
        };
        const std::string launches =
            "kernel = \"squares\"\n" + launchOfSquares() +
            "[launch.twice]\ngrid = 1\nblock = \"m\"\narguments = { m = 8, y = \"zeros(m)\" }\n"
            "expected = { y = \"2 * i\" }\n";
        writeLesson(launches, squares("") + twice(0), squares() + twice(2), "cases = [{ n = 64, m = 5 }]\n");
        submit("both.cu", squares() + twice(2), "");
        submit("first.cu", squares() + twice(3), "twice: ");
        submit("only.cu", squares(), "no kernel 'twice'");
        grade();
        m_box->write("lesson/solution.cu", squares() + twice(3));
        KP_CONTAINS(kpadReport(*m_box, {"lesson", "verify", "lesson/l.kpad"}, 1)["error"], "The solution does not");
    }
};

KP_TEST(MarkingTest)
#include "marking_test.moc"
