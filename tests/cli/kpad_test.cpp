#include "core/base/user_folders.h"
#include "tests/cli/kpad_report.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

/// Scripts rely on these spellings, fields and exit statuses: a release may add to them, and change none.
class KpadTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Sandbox> m_box;

    json reportOf(const std::vector<std::string>& arguments, int status = 0,
                  const std::vector<std::string>& variables = {}) const {
        return kpadReport(*m_box, arguments, status, variables);
    }

    std::string refusalOf(const std::vector<std::string>& arguments, int status = 2) const {
        return reportOf(arguments, status)["error"];
    }
    std::size_t countEntries(std::vector<std::string> filter = {}) const {
        filter.insert(filter.begin(), {"cache", "list"});
        return reportOf(filter)["entries"].size();
    }

private Q_SLOTS:
    void init() {
        m_box = std::make_unique<Sandbox>();
        m_box->write("k.cu", "#ifndef N\n#define N 1\n#endif\n"
                             "extern \"C\" __global__ void fill(int n, const float* in, int* out) { *out = N; }\n"
                             "template <class T, int K> __global__ void scale(T* x) { *x *= K; }\n");
    }

    void compileGivesTheDocumentedFields() {
        const json first = reportOf({"compile", "k.cu", "--arch", "sm_90"});
        QVERIFY(first["diagnostics"].size() == 1 && first["diagnostics"][0]["severity"] == "note");
        const json& field = first["open_fields"].at(0);
        QVERIFY(field["kind"] == "template-arguments" && field["name"] == "scale" && field["line"] == 5);
        QVERIFY(field["parameters"] == json::array({"class T", "int K"}));
        QVERIFY(first["host_lines"] == json::array() && first["needs_nvcc"] == false);
        const json& build = first["builds"].at(0);
        QVERIFY(build["arch"] == "sm_90" && build["cache"] == "miss" && build["miss_reasons"].size() == 1);
        const json& kernel = build["kernels"].at(0);
        QVERIFY(kernel["name"] == "fill" && kernel["symbol"] == "fill" && kernel["registers"] > 0);
        QVERIFY(kernel["params"].at(1)["name"] == "in" && kernel["params"][1]["type"] == "const float*");

        const json hit = reportOf({"compile", "--arch=sm_90", "./k.cu"})["builds"].at(0);
        QVERIFY(hit["cache"] == "hit" && hit["id"] == build["id"] && hit["miss_reasons"] == json::array());
        QVERIFY(hit["kernels"] == build["kernels"] && hit["log"] == build["log"]);
        QVERIFY(reportOf({"compile", "k.cu", "--no-cache"})["builds"][0]["cache"] == "off");
        KP_CONTAINS(m_box->kpad({"compile", "k.cu"}).output, "fill(int n, const float* in, int* out)");
        KP_CONTAINS(readFile(stateFolder() / "kpad.log", 1U << 21U), "Compiled " + (m_box->folder() / "k.cu").string());
    }

    void hitLoadsNoCudaLibraryAndStartsNoWorker() {
        reportOf({"compile", "k.cu", "--arch", "sm_90"});
        fs::copy_file(kpadPath(), m_box->folder() / "alone"); // It has no kpad beside it to start.
        const ProcessOutcome outcome =
            m_box->run({"./alone", "compile", "k.cu", "--arch", "sm_90"}, {"LD_DEBUG=files"});
        KP_CONTAINS(outcome.output, "cache hit");
        KP_CONTAINS(outcome.errors, "libc.so");
        QVERIFY(!contains(outcome.errors, "libnvrtc") && !contains(outcome.errors, "libcuda"));
    }

    void writesOneOutputForEachTarget() {
        reportOf({"compile", "-DN=4242", "-D", "UNUSED", "k.cu", "--option", "--fmad=false", "--kernel",
                  "scale<float,4>", "-o", "k.ptx"});
        KP_CONTAINS(m_box->read("k.ptx"), "4242");
        KP_CONTAINS(m_box->read("k.ptx"), "_Z5scaleIfLi4EEvPT_");
        QCOMPARE(reportOf({"compile", "k.cu", "--arch", "sm_80", "--arch", "sm_90", "-o", "k.cubin"})["builds"].size(),
                 2U);
        QVERIFY(m_box->read("k.sm_80.cubin").starts_with("\177ELF") &&
                m_box->read("k.sm_80.cubin") != m_box->read("k.sm_90.cubin"));
        QVERIFY(
            reportOf({"compile", "k.cu", "--arch", "compute_90"})["builds"][0]["kernels"][0]["registers"].is_null());
    }

    void definesDoNotDisturbTheBuiltInHeader() {
        m_box->write("t.cu", "__global__ void k(T* p) { assert(p); *p = size + in; }");
        const json report =
            reportOf({"compile", "t.cu", "-DT=short", "-Dsize=4000", "-Din=321", "-DNDEBUG", "-o", "t.ptx"});
        QVERIFY(report["diagnostics"].empty() && report["builds"][0]["kernels"][0]["params"][0]["type"] == "short*");
        KP_CONTAINS(m_box->read("t.ptx"), "4321");
        QVERIFY(!contains(m_box->read("t.ptx"), "assertfail"));

        const json bad = reportOf({"compile", "k.cu", "-DN=a##"}, 1)["diagnostics"].at(0);
        KP_CONTAINS(bad["message"].get<std::string>(), "in the define 'N a##'");
        QVERIFY(bad["file"].get<std::string>().empty());
    }

    void compileErrorIsTheKernelsFault() {
        const std::string file = m_box->write("bad.cu", "__global__ void k() {\n  oops();\n}\n");
        for (const char* command : {"compile", "run"}) {
            const json report = reportOf({command, "bad.cu"}, 1);
            const json& diagnostic = report["diagnostics"].at(0);
            QVERIFY(diagnostic["severity"] == "error" && diagnostic["file"] == file && diagnostic["line"] == 2);
            KP_CONTAINS(diagnostic["message"].get<std::string>(), "oops");
            QVERIFY(report["builds"] == json::array());
        }
        KP_CONTAINS(m_box->kpad({"compile", "bad.cu"}).errors, "bad.cu:2:3: error: identifier \"oops\" is undefined");
    }

    void badUsageNamesTheCause() {
        KP_CONTAINS(refusalOf({}), "Name a command");
        KP_CONTAINS(refusalOf({"cache"}), "Name what to do");
        KP_CONTAINS(refusalOf({"compile"}), "FILE is required. See 'kpad compile --help'");
        KP_CONTAINS(refusalOf({"compile", "k.cu", "--bogus"}), "--bogus");
        KP_CONTAINS(refusalOf({"compile", "absent.cu"}), "absent.cu does not exist");
        KP_CONTAINS(refusalOf({"compile", "/dev/zero"}), "not a regular file");
        KP_CONTAINS(refusalOf({"compile", "k.cu", "--arch", "sm_11"}), "is not a target");
        KP_CONTAINS(refusalOf({"compile", "k.cu", "--arch", "sm_99"}), "cannot build for sm_99");
        KP_CONTAINS(refusalOf({"compile", "k.cu", "-o", "k.cu"}), "must end in .cubin or .ptx");
        KP_CONTAINS(refusalOf({"compile", "k.cu", "--kernel", "absent"}), "The source has 'fill'");
        KP_CONTAINS(refusalOf({"compile", "k.cu", "--option", "--bogus"}), "--bogus");
        KP_CONTAINS(refusalOf({"run", "k.cu", "--arg", "m=1"}), "Argument m: There is none in fill(");
        KP_CONTAINS(refusalOf({"run", "k.cu", "--arg", "n"}), "needs a name, '=' and a value");
        KP_CONTAINS(refusalOf({"run", "k.cu", "--grid", "2^20"}), "'^' is ambiguous");
        KP_CONTAINS(refusalOf({"run", "k.cu", "--save", "n=n.npy"}), "The buffers are: in, out");
        KP_CONTAINS(refusalOf({"run", "k.cu", "--save", "in=a.bin", "--save", "out=./a.bin"}), "twice");
        KP_CONTAINS(refusalOf({"compile", "k.ptx"}), "is compiled code");
        KP_CONTAINS(refusalOf({"run", "k.cu", "--timeout", "0"}), "must be above 0");
        KP_CONTAINS(refusalOf({"run", "k.cu", "--l2", "hot"}), "one of warm, cold");
        KP_CONTAINS(refusalOf({"cache", "list", "--older-than", "30"}), "is not an age");
        QCOMPARE(m_box->kpad({"run", "--help"}).status, 0);
    }

    void saysWhatTheMachineLacks() {
        const json run = reportOf({"run", "k.cu", "--device", "gpu", "--var", "n=7"}, 3, {"CUDA_VISIBLE_DEVICES="});
        KP_CONTAINS(run["error"].get<std::string>(), "There is no GPU");
        QVERIFY(run["findings"] == json::array() && run["timing"].is_null() && run["builds"].size() == 1);
        QVERIFY(run["launch"]["buffers"][0]["shape"] == json::array({7}));

        const std::vector<std::string> hidden{"KERNELPAD_CUDA=/nonexistent"};
        KP_CONTAINS(reportOf({"compile", "k.cu"}, 3, hidden)["error"].get<std::string>(), "kpad doctor --install");
        QVERIFY(reportOf({"doctor"}, 3, hidden)["checks"][0]["status"] == "missing");
        KP_CONTAINS(reportOf({"doctor"})["checks"][0]["found"].get<std::string>(), "NVRTC 1");
    }

    void runShowsValuesAndWarnsOfUnusedSettings() {
        m_box->write(
            "k.kpad",
            "format = 1\nsource = 'k.cu'\n[launch.fil]\ngrid = 1\n[launch.fill.arguments]\nN = 5\nn = '7 / 2'");
        const json report = reportOf({"run", "k.kpad", "--device", "gpu"}, 3, {"CUDA_VISIBLE_DEVICES="});
        QVERIFY(report["launch"]["values"]["n"] == "3");
        KP_CONTAINS(report["diagnostics"].at(1)["message"].get<std::string>(), "launch for 'fil' is not used");
        KP_CONTAINS(report["diagnostics"].at(2)["message"].get<std::string>(), "argument 'N' is not used");
    }

    void runsAWholeProgramAsItsLaunchSays() {
        const json report =
            reportOf({"run", repositoryFile("resources/examples/08_program/program.cu"), "--device", "cpu"});
        QVERIFY(report["launch"]["kernel"] == "series<float, 4>" && report["launch"]["values"]["n"] == "100000");
        QVERIFY(report["launch"]["grid"] == json({782, 1, 1}) && report["launch"]["block"] == json({128, 1, 1}));
        QVERIFY(report["host_lines"].at(0)["first"] == 4 && report["host_lines"].at(0)["last"] == 5);
    }

    void projectOptionsNeedConsent() {
        m_box->write("p/k.kpad",
                     "format = 1\nsource = '../k.cu'\n[build]\ndefines = ['N=5']\noptions = ['--time=times.csv']");
        KP_CONTAINS(refusalOf({"compile", "p/k.kpad"}), "'--time=times.csv', which is not known to be harmless");
        QVERIFY(!fs::exists(m_box->folder() / "times.csv") && !fs::exists(m_box->folder() / "p/times.csv"));
        reportOf({"compile", "p/k.kpad", "--trust-options", "-D", "N=777", "-o", "k.ptx"});
        KP_CONTAINS(m_box->read("k.ptx"), "777");
    }

    void everyExampleBuildsCleanlyAndPlans() {
        int examples = 0;
        for (const auto& file : fs::recursive_directory_iterator(repositoryFile("resources/examples"))) {
            if (file.path().extension() != ".kpad")
                continue;
            const json report = reportOf({"run", file.path(), "--device", "gpu"}, 3, {"CUDA_VISIBLE_DEVICES="});
            QVERIFY2(report["launch"].is_object(), report.dump().c_str());
            for (const auto& diagnostic : report["diagnostics"])
                KP_CONTAINS(diagnostic["message"].get<std::string>(), "sm_90a");
            ++examples;
        }
        QVERIFY(examples >= 5);
    }

    void listsShowsAndFiltersTheCache() {
        QVERIFY(reportOf({"cache", "list"})["entries"] == json::array());
        const std::string id = reportOf({"compile", "k.cu", "--arch", "sm_80"})["builds"][0]["id"];
        reportOf({"compile", m_box->write("other.cu", "__global__ void other() {}"), "--arch", "sm_90"});

        const json entry = reportOf({"cache", "list", id.substr(0, 12)})["entries"].at(0);
        QVERIFY(entry["id"] == id && entry["tool"] == "kernelpad" && entry["arch"] == "sm_80" &&
                entry["state"] == "ok");
        QVERIFY(entry["kernels"] == json::array({"fill"}));
        const fs::path file = entry["path"].get<std::string>();
        QVERIFY(entry["bytes"] == fs::file_size(file));
        KP_CONTAINS(m_box->kpad({"cache", "show", id}).output, "--gpu-architecture=sm_80");
        QVERIFY(reportOf({"cache", "stats"})["count"] == 2);

        QCOMPARE(countEntries({"--name", "FIL"}), 1U);
        QCOMPARE(countEntries({"--name", "fill", "--arch", "sm_90"}), 0U);
        QCOMPARE(countEntries({"--older-than", "30d"}), 0U);
        fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::days(31));
        QCOMPARE(countEntries({"--older-than", "30d"}), 1U);
        m_box->write("other.cu", "// edited");
        QCOMPARE(countEntries({"--state", "stale"}), 1U);

        QVERIFY(reportOf({"cache", "verify"})["checked"] == 2);
        fs::resize_file(file, 100);
        QVERIFY(reportOf({"cache", "verify"}, 1)["entries"].at(0)["state"] == "damaged");
        KP_CONTAINS(refusalOf({"cache", "show", id}, 1), "damaged");
        KP_CONTAINS(refusalOf({"cache", "show", "zz"}), "No entry's id starts with 'zz'");
    }

    void purgeRemovesOnlyWhatWasAgreed() {
        reportOf({"compile", "k.cu", "--arch", "sm_80", "--arch", "sm_90"});
        const fs::path stranger = m_box->write("cache/entries/notes.txt", "mine");
        KP_CONTAINS(refusalOf({"cache", "purge", "--yes"}), "Say what to purge");
        KP_CONTAINS(refusalOf({"cache", "purge", "--all"}), "add --yes");
        KP_CONTAINS(refusalOf({"cache", "purge", "--all", "--yes", "--root", "."}), "is not a Kernelpad cache");
        QCOMPARE(reportOf({"cache", "purge", "--all", "--dry-run"})["entries"].size(), 2U);
        QCOMPARE(countEntries(), 2U);
        QVERIFY(reportOf({"cache", "purge", "--arch", "sm_80", "--yes"})["removed"] == 1);
        QVERIFY(reportOf({"cache", "purge", "--all", "--yes", "--root", "cache"})["removed"] == 1);
        QCOMPARE(countEntries(), 0U);
        QVERIFY(fs::exists(stranger));
    }
};

KP_TEST(KpadTest)
#include "kpad_test.moc"
