#include "core/program/confinement.h"
#include "tests/gpu/either_device_test.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

class ConfineTest : public EitherDeviceTest {
    Q_OBJECT

    /// Its scratch folder is made inside the sandbox.
    json execConfined(std::vector<std::string> command, int status) {
        fs::create_directory(box().folder() / "tmp");
        command.insert(command.end(), {kpadPath(), "exec", "work/k.cu", "--confine", "--json", "--device",
                                       isSimulated() ? "cpu" : "gpu"});
        const ProcessOutcome outcome =
            box().run(command, {sharedCacheVariable(), "TMPDIR=" + (box().folder() / "tmp").string()});
        QTest::qVerify(outcome.status == status, "status", outcome.output.c_str(), __FILE__, __LINE__);
        return json::parse(outcome.output);
    }

private Q_SLOTS:
    void initTestCase() {
        if (!findToolkit().hasNvcc())
            QSKIP("A whole program needs nvcc, which this machine lacks.");
        if (const auto reason = whyNoSandbox())
            QSKIP(reason->c_str());
    }

    void aProgramRunsAndItsFilesAreListed() {
        box().write("work/data.txt", "20");
        box().write("outside.txt", "old");
        // A GPU is given no managed memory in tests.
        box().write("work/k.cu",
                    fmt::format("#define ALLOCATE {}\n", isSimulated() ? "cudaMallocManaged" : "cudaMallocHost") +
                        R"(#include <filesystem>
            #include <fstream>
            #include <thread>
            __global__ void add(int* x) { *x += 1; printf("kernel\n"); }
            int main() {
                int* x;
                if (ALLOCATE(&x, sizeof(int)))
                    return 1;
                std::thread([&] { std::ifstream("data.txt") >> *x; }).join();
                add<<<1, 1>>>(x);
                cudaDeviceSynchronize();
                std::ofstream("data.txt") << *x;
                std::filesystem::copy_file("data.txt", "copy.txt");
                std::ofstream(std::filesystem::path(__FILE__).parent_path() / "../outside.txt") << *x;
            })");
        const json result = execConfined({"env"}, 0);
        QCOMPARE(result["output"].get<std::string>(), "kernel\n");
        QCOMPARE(result["launches"].size(), 1U);
        QCOMPARE(result["files"].size(), 2U);
        for (const json& file : result["files"])
            QCOMPARE(readFile(file.get<std::string>(), 100), "21");
        QCOMPARE(box().read("work/data.txt") + box().read("outside.txt"), "20old");
        QVERIFY2(result["diagnostics"].size() == 1, result["diagnostics"].dump().c_str());
        KP_CONTAINS(result["diagnostics"][0]["message"], "could not write to");
    }

    void aLimitIsOneFinding() {
        box().write("work/k.cu", R"(#include <cstdio>
            #include <unistd.h>
            int main() {
                for (int attempt = 0; attempt < 70; ++attempt)
                    if (fork() == 0)
                        _exit(0);
            })");
        const json result = execConfined({"env"}, 1);
        QCOMPARE(result["findings"].size(), 1U);
        KP_CONTAINS(result["findings"][0]["message"], "more than 64 times to start another process");
        QVERIFY(result["files"].empty() && result["scratch_folder"].is_null());
    }

    void withoutASandboxNothingRuns() {
        box().write("work/k.cu", "#include <cstdio>\nint main() { puts(\"ran\"); }");
        // Stands for a kernel without Landlock.
        box().write("old_kernel.cpp", R"(#include <errno.h>
            #include <linux/filter.h>
            #include <linux/seccomp.h>
            #include <sys/prctl.h>
            #include <sys/syscall.h>
            #include <unistd.h>
            int main(int, char** argv) {
                sock_filter code[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                      BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_landlock_create_ruleset, 0, 1),
                                      BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | ENOSYS), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
                sock_fprog filter{4, code};
                prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
                prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
                return execv(argv[1], argv + 1);
            })");
        QCOMPARE(box().run({"g++", "old_kernel.cpp", "-o", "old_kernel"}).errors, "");
        const json result = execConfined({box().folder() / "old_kernel"}, 3);
        KP_CONTAINS(result["error"], "cannot be confined. Landlock is not available");
        QCOMPARE(result["output"].get<std::string>(), "");
        const ProcessOutcome graded = box().run({box().folder() / "old_kernel", kpadPath(), "grade", "1", "work"});
        QCOMPARE(graded.status, 3);
        KP_CONTAINS(graded.errors, "--allow-unconfined");
    }
};

KP_TEST(ConfineTest)
#include "confine_test.moc"
