#include "core/api/kernelpad.h"
#include "tests/support/checks.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

using namespace kp::test;

class LibraryTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    template <typename Action>
    static std::string errorOf(const Action& action) {
        try {
            action();
        } catch (const kernelpad::Error& error) {
            return error.what();
        }
        return "no error";
    }

private Q_SLOTS:
    void initTestCase() { qputenv("KERNELPAD_CACHE_DIR", m_box.cacheRoot().c_str()); }

    void launchesOnOwnDataAndOutlivesAFault() {
        const kp::fs::path file =
            m_box.write("k.cu", "__global__ void add(long long at, int* x) { x[at] += STEP; printf(\"done\"); }");
        kernelpad::Program program(file, {.defines = {"STEP=5"}, .kpad = kpadPath()});
        QVERIFY(program.kernels() == std::vector<std::string>{"add"});
        const auto launch = [&](const char* name, const char* at) {
            return program.launch({.grid = "1", .block = "1", .arguments = {{name, at}, {"x", std::vector{1, 2}}}});
        };
        QVERIFY(errorOf([&] { launch("at", "1 << 40"); }) != "no error");
        KP_CONTAINS(errorOf([&] { launch("ta", "1"); }), "ta");
        QCOMPARE(launch("at", "1"), "done");
        QVERIFY(program.measureMicroseconds().has_value() == whyNoGpu().empty());
        QVERIFY((program.read<int>("x") == std::vector{1, 7}));
        KP_CONTAINS(errorOf([&] { program.read<double>("x"); }), "values of 8 bytes");
        KP_CONTAINS(errorOf([&] { kernelpad::Program(file, {.kpad = kpadPath()}); }), "STEP");
    }
};

KP_TEST(LibraryTest)
#include "library_test.moc"
