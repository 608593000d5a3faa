#include "core/project/project_file.h"
#include "core/source/text_file.h"
#include "tests/support/checks.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

#include <random>

using namespace kp;
using namespace kp::test;

class ProjectFileTest : public QObject {
    Q_OBJECT

    Sandbox m_sandbox;
    const std::string m_sample = readFile(repositoryFile("tests/samples/project-v1/everything.kpad"), 1U << 20U);

    static Project parseAfterHeader(const std::string& text) {
        return parseProject("format = 1\nsource = 'k.cu'\n" + text, "/p/k.kpad");
    }

private Q_SLOTS:
    void savingKeepsCommentsAndLineEnds() {
        const std::string text = R"(# Mine.
format = 1
source = 'k#1.cu' # Not a copy.

[build]
defines = [
  "A", # Fast.
]

# The launch.
[launch."k"]
grid = """
4""" # Four.

[[launch.k.steps]]
kernel = "one" # First.

[[launch.k.steps]]
kernel = "two" # Second.
# The end.
)";
        const fs::path file = m_sandbox.write("mine.kpad", replaceAll(text, "\n", "\r\n"));
        Project project = openProject(file);
        saveProject(project, file);
        QCOMPARE(m_sandbox.read("mine.kpad"), replaceAll(text, "\n", "\r\n"));

        project.launches["k"].grid = "8";
        project.build.defines.clear();
        saveProject(project, file);
        QVERIFY(openProject(file) == project);
        KP_CONTAINS(m_sandbox.read("mine.kpad"), "grid = \"8\" # Four.\r\n");
        KP_CONTAINS(m_sandbox.read("mine.kpad"), "# Fast.");
    }

    void formatOneOpensWhole() {
        const Project expected{.sourcePath = "/home/p/src/scale.cu",
                               .folder = "/home/p",
                               .build = {{{"BLOCK", "128"}, {"CHECKED"}, {"LABEL", "\"a, b\""}},
                                         {"/home/p/include", "/home/common"},
                                         CppStandard::Cpp20,
                                         true,
                                         true,
                                         64,
                                         {"--fmad=false"},
                                         {"scale<float, 4>"}},
                               .targets = {{90, false, 'a'}, {80, true}},
                               .jit = {2, 48, true},
                               .kernel = "scale<float, 4>",
                               .launches = {{"scale<float, 4>",
                                             {"cdiv(n, BLOCK)",
                                              "BLOCK",
                                              "2",
                                              "4 * BLOCK",
                                              {{"side", "1024"}},
                                              {{"x", "rand(n)"}, {"n", "side * side"}, {"box.low", "1, 2"}},
                                              "2 * x.bytes",
                                              "n",
                                              7}}},
                               .timing = {TimingMethod::Events, L2State::Cold},
                               .timeoutSeconds = 2.5};
        QVERIFY(parseProject(m_sample, "/home/p/everything.kpad") == expected);
        QCOMPARE(formatProject(expected, "/home/p/everything.kpad").c_str(), m_sample.c_str());
    }

    void stepsChecksAndSweepsOfFormatOneOpenWhole() {
        const std::string sample = readFile(repositoryFile("tests/samples/project-v1/chain.kpad"), 1U << 20U);
        Project expected = Project::forSource("/p/blur.cu");
        expected.failsOnNotFinite = true;
        expected.launches["blur"] = {
            .arguments = {{"in", "@data/photo.png"}},
            .symbols = {{"weights", "1, 2, 1"}},
            .sliders = {{"radius", "1, 9, 2"}},
            .repeat = "4",
            .swap = "in, out",
            .steps = {{"count", "1", "32", "1", "8", {{"a", "zeros(1)"}}, "3", "a, b"}, {"finish"}},
            .cycles = "2",
            .check = {{{"out", "any"}}, "plainBlur", "pinned", "1e-3", "0"}};
        expected.tuning = {{{"TILE", "8..32:*2"}, {"n", "16, 64"}}, {"TILE <= n"}, {"n"}, 20};
        QVERIFY(parseProject(sample, "/p/chain.kpad") == expected);
        QCOMPARE(formatProject(expected, "/p/chain.kpad"), sample);
        KP_CONTAINS(formatProject(expected, "/p/moved/chain.kpad"), "@../data/photo.png");
    }

    void formatTwoOpensWhole() {
        const std::string sample = readFile(repositoryFile("tests/samples/project-v2/recorded.kpad"), 1U << 20U);
        Project expected = Project::forSource("/p/list.cu");
        expected.kernel = "walk";
        expected.launches["walk"] = {.grid = "1",
                                     .block = "32",
                                     .arguments = {{"head", "@data/head.npy"},
                                                   {"in", "(float*)load(data/in.npy) + 4"},
                                                   {"end", "(float*)in + 32"},
                                                   {"table", "(int*)device.table + 1"},
                                                   {"host", "(void*)0x7ffc1000"},
                                                   {"choice.letter", "65"},
                                                   {"missing", "bits(0x7fc00123)"},
                                                   {"sky", "texture(@data/sky.npy, type=float, layout=cubemap)"}},
                                     .symbols = {{"table", "(void*)@data/table.npy"}},
                                     .check = {{{"in", "advisory(@data/in.expected.npy)"}}},
                                     .buffers = {{"nodes", "(Node*)@data/nodes.bin"}},
                                     .pointers = "head, nodes",
                                     .addresses = {{"nodes", "0x7ff1010000000000"}},
                                     .padding = {{"choice", "00010203"}},
                                     .recorded = {{"grid", "1"}, {"head", "@data/head.npy"}},
                                     .writers = {{"in", "launch 1, of fill on line 9"}}};
        QVERIFY(parseProject(sample, "/p/recorded.kpad") == expected);
        QCOMPARE(formatProject(expected, "/p/recorded.kpad"), sample);

        relocate(expected, "/");
        QCOMPARE(formatProject(expected, "/p/recorded.kpad"), sample);
        const std::string moved = formatProject(expected, "/recorded.kpad");
        QVERIFY2(!contains(moved, "@data") && !contains(moved, "(data"), moved.c_str());
    }

    void onlyWhatIsNewNeedsFormatTwo() {
        const auto formatFor = [](const std::string& argument) {
            Project project = Project::forSource("/p/k.cu");
            project.launches["k"].arguments = {{"x", argument}};
            return formatProject(project, "/p/k.kpad").substr(0, 10);
        };
        for (const char* text : {"(a * b) + 1", "y", "null", "@bits(1).npy", "texture(rand(4), filter=linear)"})
            QCOMPARE(formatFor(text), "format = 1");
        for (const char* text : {"(float*)y + 1", "1, bits(0x80000000)", "surface(zeros(2, 4), layout = layered)"})
            QCOMPARE(formatFor(text), "format = 2");
    }

    void opensHoweverItWasSaved() {
        const Project plain = openProject(m_sandbox.write("a.kpad", m_sample));
        for (const auto& [encoding, name] : enumNames(Encoding{})) {
            const std::string bytes = encodeText("# café\r\n" + replaceAll(m_sample, "\n", "\r\n"), {encoding});
            QVERIFY2(openProject(m_sandbox.write("A.KPAD", bytes)) == plain, std::string(name).c_str());
        }
    }

    void takesPlainValuesForExpressions() {
        const LaunchSetup setup = parseAfterHeader("[launch.k]\nblock = [16, 16]\ngrid = 4\n[launch.k.arguments]\n"
                                                   "a = 2.0\nbox.low = [[1, 2], 'n']\non = true")
                                      .launches.at("k");
        QVERIFY(setup == LaunchSetup({.grid = "4",
                                      .block = "16, 16",
                                      .arguments = {{"a", "2.0"}, {"box.low", "{1, 2}, n"}, {"on", "true"}}}));
    }

    void badFilesNameTheLineAndTheCause() {
        KP_REFUSES(parseProject("", "k.kpad"), "lacks the line 'format = 1'");
        KP_REFUSES(parseProject("format = 3\nnew = 1", "k.kpad"), "needs a later Kernelpad");
        KP_REFUSES(parseProject("format = 1", "k.kpad"), "names no source");
        KP_REFUSES(parseAfterHeader("kernel = "), "k.kpad:3: ");
        KP_REFUSES(parseAfterHeader("[build]\ndefine = []"),
                   "k.kpad:4: There is no setting 'define' here. There are: compiler, debug, defines");
        KP_REFUSES(parseAfterHeader("[build]\ndefines = 'A'"), "k.kpad:4: defines: A list is needed");
        KP_REFUSES(parseAfterHeader("[build]\ndebug = 1"), "true or false");
        KP_REFUSES(parseAfterHeader("[build]\nmax_registers = -1"), "a number from 0");
        KP_REFUSES(parseAfterHeader("[build]\ntargets = ['volta']"), "'volta' is not a target");
        KP_REFUSES(parseAfterHeader("[run]\nl2 = 'hot'"), "one of warm, cold");
        KP_REFUSES(parseAfterHeader("[run]\ntimeout_seconds = nan"), "k.kpad:4: timeout_seconds");
        KP_REFUSES(parseAfterHeader("launch = 3"), "A table is needed");
        KP_REFUSES(parseAfterHeader("a = " + std::string(100000, '[')), "k.kpad:3: ");
        std::string deep;
        for (int part = 0; part < 200000; ++part)
            deep += "a.";
        for (const std::string& line : {deep + "a = 1", "x = {y = 1, " + deep + "a = 1}", "['#,='." + deep + "a]"})
            KP_REFUSES(parseAfterHeader(line), "limit of");
        KP_REFUSES(openProject(m_sandbox.write("big.kpad", std::string(2U << 20U, '#'))), "over the limit of 1 MiB");
    }

    void anyTextSurvivesSaving() {
        const std::vector<std::string> pieces{"\"", "'", "\\", "\n", "\t", "#", "=",    "[",
                                              "]",  ".", "é",  "λ",  "a",  " ", "\x01", "'''"};
        std::mt19937 random(13);
        const auto text = [&] {
            std::string result = "x";
            for (auto count = random() % 8; count > 0; --count)
                result += pieces[random() % pieces.size()];
            return result + 'x';
        };
        for (int round = 0; round < 300; ++round) {
            Project project = Project::forSource("/p/" + text());
            project.build.extraOptions = {text(), text()};
            project.launches[text()] = {
                .grid = text(), .arguments = {{text(), text()}}, .seed = random() * 0x100000001ULL};
            const std::string saved = formatProject(project, "/p/k.kpad");
            QVERIFY2(parseProject(saved, "/p/k.kpad") == project, saved.c_str());
        }
    }

    void mangledFilesOpenOrAreRefused() {
        std::mt19937 random(17);
        int refused = 0;
        for (int round = 0; round < 2000; ++round) {
            std::string text = m_sample;
            text[random() % text.size()] = static_cast<char>(' ' + random() % 95);
            refused += errorOf([&] { parseProject(text, "k.kpad"); }).starts_with("k.kpad") ? 1 : 0;
        }
        QVERIFY(refused > 1000 && refused < 2000);
    }

    void movesWithItsFolder() {
        Project project = Project::forSource(m_sandbox.write("old/k.cu", ""));
        project.build.includeFolders = {m_sandbox.folder() / "old/include"};
        saveProject(project, m_sandbox.folder() / "old/k.kpad");
        fs::rename(m_sandbox.folder() / "old", m_sandbox.folder() / "new");
        const Project moved = openProject(m_sandbox.folder() / "new/k.kpad");
        QVERIFY(moved.sourcePath == m_sandbox.folder() / "new/k.cu");
        QVERIFY(moved.build.includeFolders.at(0) == m_sandbox.folder() / "new/include");
    }
};

KP_TEST(ProjectFileTest)
#include "project_file_test.moc"
