#include "tests/cli/kpad_report.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;

/// What a run leaves in a page, the history and the cache, and who can read that.
class PrivacyTest : public QObject {
    Q_OBJECT

    static constexpr const char* secret = "a_private_word";

    static std::string kernelThat(std::string_view body) {
        return fmt::format("__global__ void k(int* y) {{\n{}\n}}\n", body);
    }

    static std::string pageOf(const Sandbox& box, const std::string& file, std::vector<std::string> words = {}) {
        words.insert(words.begin(), {"run", file, "--profile", "--grid", "1", "--block", "1", "--html", "page.html"});
        kpadReport(box, words);
        return box.read("page.html");
    }

    static bool isPrivate(const fs::path& path) {
        return (fs::status(path).permissions() & (fs::perms::group_all | fs::perms::others_all)) == fs::perms::none;
    }

private Q_SLOTS:
    void aProbedFileIsStoredNowhere_data() {
        QTest::addColumn<QString>("compiler");
        QTest::newRow("nvrtc") << "nvrtc";
        QTest::newRow("nvcc") << "nvcc";
    }

    void aProbedFileIsStoredNowhere() {
        QFETCH(const QString, compiler);
        const Sandbox box;
        if (compiler == "nvcc" && !box.environment().toolkit.hasNvcc())
            QSKIP("This test needs nvcc.");
        box.write("private.txt", secret);
        box.write("p/near.h", secret);
        box.write("p/used.h", "#define USED 7\n");
        box.write("p/k.cu", "#include <vector>\n#if __has_include(\"../private.txt\") && __has_include(\"near.h\")\n"
                            "#include \"used.h\"\n#else\n#include \"near.h\"\n#endif\n" +
                                kernelThat("*y = USED;"));
        KP_CONTAINS(
            pageOf(box, "p/k.cu",
                   {"--compiler", compiler.toStdString(), "--arg", "y=zeros(1)", "--expect", "y=7", "--html-all"}),
            "#define USED 7");
        const std::string restored = kpadReport(box, {"history", "restore", "1", "-o", "again"})["project"];
        fs::remove(box.folder() / "private.txt");
        fs::remove(box.folder() / "p/near.h");
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(box.folder()))
            QVERIFY2(!entry.is_regular_file() || !contains(box.read(entry), secret), entry.path().c_str());
        if (compiler == "nvrtc")
            QVERIFY(kpadReport(box, {"run", restored, "--device", "cpu"})["verdict"] == "right");
    }

    void aPageHoldsNoOutsideHeaderUnasked() {
        const Sandbox box;
        const fs::path header =
            box.write("outside.h", fmt::format("__device__ void set(int* y) {{ *y = 1; }} // {}\n", secret));
        box.write("p/.hidden/h.h", fmt::format("// {}\n", secret));
        fs::create_symlink(header, box.folder() / "p/link.h");
        box.write("p/k.cu", "#include \"link.h\"\n#include \".hidden/h.h\"\n" + kernelThat("set(y);"));
        const std::string page = pageOf(box, "p/k.cu");
        QVERIFY(!contains(page, secret));
        KP_CONTAINS(page, "leaves out 2 files");
        QVERIFY(!contains(page, "<h2>Results</h2>")); // A kernel can compute them from a header's macros.
        KP_CONTAINS(pageOf(box, "p/k.cu", {"--html-all"}), secret);
    }

    void norWhatItsReferenceTookFromOne() {
        const Sandbox box;
        box.write("private.h", "#define VALUE 424242\n");
        box.write("p/k.cu", "#include \"../private.h\"\n" + kernelThat("*y = VALUE;"));
        pageOf(box, "p/k.cu");
        box.write("p/k.cu", kernelThat("*y = 1;"));
        box.kpad({"run", "p/k.cu", "--device", "cpu", "--reference", "run:1", "--html", "later.html"});
        KP_CONTAINS(box.read("later.html"), "leaves out 1 file");
        QVERIFY(!contains(box.read("later.html"), "424242"));
    }

    void norDoItsResults() {
        const Sandbox box;
        box.write("private.h", secret);
        box.write("p/prints.cu",
                  "#define TEXT(...) #__VA_ARGS__\n" + kernelThat("printf(TEXT(\n#include \"../private.h\"\n));"));
        QVERIFY(!contains(pageOf(box, "p/prints.cu"), secret));
        KP_CONTAINS(pageOf(box, "p/prints.cu", {"--html-all"}), secret);

        box.write("p/roundabout.cu", replaceAll(box.read("p/prints.cu"), "../", "/proc/self/cwd/"));
        QVERIFY(!contains(pageOf(box, "p/roundabout.cu"), secret));

        box.write("private.csv", "987654\n");
        box.write("p/numbers.cu", kernelThat("printf(\"%d\",\n#include \"../private.csv\"\n);"));
        QVERIFY(!contains(pageOf(box, "p/numbers.cu"), "987654"));

        if (box.environment().toolkit.hasNvcc()) {
            box.write("p/whole.cu",
                      "#include <cstdio>\n" + replaceAll(box.read("p/numbers.cu"), "..", box.folder().string()));
            QVERIFY(!contains(pageOf(box, "p/whole.cu", {"--compiler", "nvcc"}), "987654"));
        }

        box.write("p/data.cu", kernelThat("printf(\"%d\", *y);"));
        box.write("p/theirs.kpad", "format = 1\nsource = \"data.cu\"\n[launch.k.arguments]\ny = \"@../private.csv\"\n");
        QVERIFY(!contains(pageOf(box, "p/theirs.kpad"), "987654"));
        KP_CONTAINS(pageOf(box, "p/data.cu", {"--arg", "y=@private.csv"}), "987654");
    }

    void ownFoldersBecomePrivateButAChosenCacheStays() {
        const Sandbox box;
        const std::vector<std::string> run{"run", box.write("k.cu", kernelThat("")), "--device", "cpu"};
        const auto runWithCache = [&](const fs::path& cache) {
            kpadReport(box, run, 0,
                       {"KERNELPAD_CACHE_DIR=" + cache.string(), "XDG_CACHE_HOME=" + box.folder().string() + "/.cache",
                        "XDG_STATE_HOME=" + box.folder().string() + "/.state"});
        };
        const std::array own{".cache/kernelpad", ".config/kernelpad", ".state/kernelpad", ".data/kernelpad",
                             ".data/kernelpad/history.sqlite"};
        for (int round = 0; round < 2; ++round) { // New ones, and then those that exist.
            runWithCache("");
            for (const char* path : own) {
                QVERIFY2(isPrivate(box.folder() / path), path);
                fs::permissions(box.folder() / path, fs::perms{0755});
            }
        }
        const fs::path usual = box.folder() / own.front();
        runWithCache(usual);
        fs::rename(usual, box.folder() / "shared");
        runWithCache(box.folder() / "shared");
        fs::create_directory_symlink(box.folder() / "shared", usual);
        runWithCache("");
        QVERIFY(fs::status(usual).permissions() == fs::perms{0755});
    }
};

KP_TEST(PrivacyTest)
#include "privacy_test.moc"
