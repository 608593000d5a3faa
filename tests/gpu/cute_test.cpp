#include "core/toolkit/cutlass.h"
#include "tests/gpu/whole_program_test.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

class CuteTest : public WholeProgramTest {
    Q_OBJECT

    json runCached(std::vector<std::string> options, int status = 0) {
        options.insert(options.begin(), {"run", "k.cu", "--device", isSimulated() ? "cpu" : "gpu", "--no-timing",
                                         "--grid", "1", "--block", "4", "--arg", "x=zeros(12)"});
        return kpadReport(box(), options, status);
    }

private Q_SLOTS:
    void aKernelRunsWithItsShapesAsTuples() {
        if (findCutlass().empty())
            QSKIP("This test needs CUTLASS, which 'packaging/dev.sh test' fetches.");
        setSource(R"(#include <cute/tensor.hpp>
            template <class Shape, class Stride> __global__ void fill(float* x, Shape shape, Stride stride) {
                auto tensor = cute::make_tensor(cute::make_gmem_ptr(x), shape, stride);
                cute::fill(tensor(threadIdx.x, cute::_), threadIdx.x + 1);
            }
            using Shape = cute::Shape<int, int>;
            template __global__ void fill(float*, Shape, cute::Stride<cute::_1, int>);
            template __global__ void fill(float*, Shape, cute::Stride<int, cute::_1>);
            )");
        KP_CONTAINS(runCached({}, 2).dump(), "fill<(int,int), (_1,int)>");
        const std::vector<std::string> byColumns{"--kernel", "fill<(int,int),(_1,int)>", "--arg", "shape=(4, 3)"};
        const json result = runCached(with(byColumns, {"--arg", "stride=(_1, 4)", "--expect", "x=i % 4 + 1"}));
        QCOMPARE(result["verdict"].get<std::string>(), "right");
        QCOMPARE(result["builds"][0]["cache"].get<std::string>(), "hit");
        const json named =
            runCached({"--kernel", result["launch"]["kernel"], "--arg", "shape=(4, 3)", "--arg", "stride[1]=4"});
        QCOMPARE(named["builds"][0]["cache"].get<std::string>(), "hit");
        if (isSimulated()) // The store is deep in the library.
            QCOMPARE(placesOf(runCached(with(byColumns, {"--arg", "stride=(_1, 5)"}), 1)), "out-of-bounds 4");
    }
};

KP_TEST(CuteTest)
#include "cute_test.moc"
