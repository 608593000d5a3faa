#include "core/base/limits.h"
#include "tests/gpu/whole_program_test.h"
#include "tests/support/sample_binaries.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

class TensorMapTest : public WholeProgramTest {
    Q_OBJECT

    static std::vector<std::string> launchOf(const std::string& map, int column, int row,
                                             const char* kernel = "byValue") {
        return {"--kernel", kernel,
                "--grid",   "1",
                "--block",  "1",
                "--arg",    "map=tensormap(" + map + ")",
                "--arg",    fmt::format("column={}", column),
                "--arg",    fmt::format("row={}", row),
                "--arg",    "out=zeros(16)"};
    }

    /// False where the device has no tensor copies.
    bool prepare() {
        setSource(readFile(program("tile_copy.cu"), limits::sourceBytes));
        return isHopper();
    }

    static constexpr const char* counting = "fromfunction(16 * i + j, (8, 16)), type=i32, ";

private Q_SLOTS:
    void theFormMakesAMap() {
        if (!prepare())
            QSKIP("This needs an sm_90 GPU.");
        const std::string map = std::string(counting) + "box=(2, 8)";
        for (const char* kernel : {"byValue", "byPointer"})
            QCOMPARE(resultOf("out", launchOf(map, 4, 1, kernel)), "20 21 22 23 24 25 26 27 36 37 38 39 40 41 42 43");
        QCOMPARE(resultOf("out", launchOf(map, 12, 7)), "124 125 126 127 0 0 0 0 0 0 0 0 0 0 0 0");
        QCOMPARE(resultOf("out", with(launchOf(std::string(counting) + "box=(6, 8), swizzle=32", 0, 0), {"-DROWS=6"})),
                 "68 69 70 71 64 65 66 67 84 85 86 87 80 81 82 83");
    }

    void theDriversRulesAreNamed() {
        prepare();
        const auto refusalOf = [&](const std::string& map) { return run(launchOf(map, 0, 0), 2).dump(); };
        KP_CONTAINS(refusalOf("zeros(8, 16), box=(2, 3)"), "A row of the box must be a multiple of 16 bytes");
        KP_CONTAINS(refusalOf("zeros(8, 15), box=(2, 8)"), "Each stride must be a multiple of 16 bytes");
        KP_CONTAINS(refusalOf("zeros(8, 16), box=(257, 8)"), "from 1 to 256");
        KP_CONTAINS(refusalOf("zeros(8, 16), box=(2, 16), swizzle=32"), "no longer than the swizzle's 32 bytes");
        KP_CONTAINS(refusalOf("zeros(8, 16), box=(8)"), "The box has 1 dimension");
    }

    void aSweepChangesTheBox() {
        if (!prepare())
            QSKIP("This needs an sm_90 GPU.");
        const json swept = report(
            "tune", "k.cu",
            with(launchOf("ones(8, 16), type=i32, box=(ROWS, 8)", 0, 0), {"-DROWS=2", "--sweep", "ROWS=2,4,8"}), 0);
        QCOMPARE(std::ranges::count_if(swept["results"], [](const json& each) { return each["status"] == "ok"; }), 3);
    }

    void aRecordedLaunchKeepsItsMap() {
        if (!prepare())
            QSKIP("This needs an sm_90 GPU.");
        for (const auto& [number, kernel] : {std::pair("1", "byValue"), std::pair("2", "byPointer")}) {
            QCOMPARE(exec({"--record", number, "-o", kernel})["output"].get<std::string>(), "120 0\n");
            const std::string project = fmt::format("{0}/{0}.kpad", kernel);
            KP_CONTAINS(box().read(project), "tensormap(");
            QCOMPARE(run({}, 0, project.c_str())["verdict"].get<std::string>(), "right");
        }
    }

    void theProfileAndThePredictionCountTheBox() {
        KP_SKIP_WITHOUT_NVDISASM();
        if (!isSimulated())
            QSKIP("Neither needs a GPU.");
        prepare();
        const auto launch = with(launchOf("zeros(256, 16), type=i32, box=(ROWS, 8)", 0, 0), {"-DROWS=256"});
        const json profile = run(with(launch, {"--profile"}))["profile"];
        QCOMPARE(profile["global_load_sectors"].get<int>(), 256);
        const json prediction = kpadReport(box(), with({"predict", "k.cu"}, launch))["prediction"];
        QCOMPARE(prediction["doubts"].dump(), "[]");
    }
};

KP_TEST(TensorMapTest)
#include "tensor_map_test.moc"
