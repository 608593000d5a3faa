#include "core/project/form/setup_edits.h"
#include "core/project/project_file.h"
#include "tests/gpu/whole_program_test.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

class RecordTest : public WholeProgramTest {
    Q_OBJECT

    /// The programs leave out what they all need.
    void setProgram(const std::string& text) {
        setSource(R"(#include <cstdio>
            #include <cstdint>
            #include <vector>
            template <typename T> T* upload(const std::vector<T>& values) {
                T* memory;
                cudaMalloc(&memory, values.size() * sizeof(T));
                cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
                return memory;
            }
            template <typename T> T* counting(int count) {
                std::vector<T> values;
                for (int i = 0; i < count; ++i) values.push_back(T(i));
                return upload(values);
            }
            )" + text);
    }

    ProcessOutcome tryToRecord(int launch, const std::string& folder) {
        return box().kpad(execCommand("k.cu", {"--record", std::to_string(launch), "-o", folder}),
                          {sharedCacheVariable()});
    }

    /// Gives the project, whose folder it has moved, so that nothing can rest on where that was made.
    std::string record(int launch, const std::string& name) {
        const std::string folder = fmt::format("launch{}", launch);
        m_messages = tryToRecord(launch, "made").errors;
        if (!fs::exists(box().folder() / "made" / (name + ".kpad")))
            throw std::runtime_error(m_messages);
        fs::rename(box().folder() / "made", box().folder() / folder);
        return fmt::format("{}/{}.kpad", folder, name);
    }

    std::string verdictOf(const std::string& project, int status = 0, const std::vector<std::string>& options = {}) {
        return run(options, status, project.c_str())["verdict"];
    }

    void edit(const std::string& file, std::string_view from, std::string_view to) {
        KP_CONTAINS(box().read(file), from);
        box().write(file, replaceAll(box().read(file), from, to));
    }

    std::string m_messages;

private Q_SLOTS:
    void aPlainLaunchIsJudgedAgainstTheProgram() {
        box().write("inc/factor.h", "#define FACTOR 3\n");
        setProgram(R"(#include "inc/factor.h"
            __global__ void scale(const float* in, float* out, int n) {
                extern __shared__ float tile[];
                const int i = blockIdx.x * blockDim.x + threadIdx.x;
                tile[threadIdx.x] = i < n ? in[i] : 0;
                if (i < n) out[i] = FACTOR * tile[threadIdx.x];
            }
            int main() {
                counting<double>(1000);
                scale<<<2, 32, 128>>>(counting<float>(5), counting<float>(5), 5);
                cudaDeviceSynchronize();
            })");
        const std::string project = record(1, "scale");
        fs::remove_all(box().folder() / "inc");
        fs::remove(box().folder() / "k.cu");
        const json result = run({}, 0, project.c_str());
        for (const json& origin : result["launch"]["origins"])
            QCOMPARE(origin.get<std::string>(), "recorded");
        QCOMPARE(result["verdict"].get<std::string>(), "right");
        QCOMPARE(
            result["launch"]["buffers"].dump(),
            R"([{"bytes":20,"name":"in","shape":[5],"type":"float"},{"bytes":20,"name":"out","shape":[5],"type":"float"}])");
        QVERIFY(result["launch"]["grid"] == json({2, 1, 1}) && result["launch"]["shared_bytes"] == 128);
        QCOMPARE(resultOf("out", {}, project.c_str()), "0 3 6 9 12");
        report("tune", project.c_str(), {"--sweep", "block=8,16"}, 0);

        edit("launch1/inc/factor.h", "3", "4");
        QCOMPARE(verdictOf(project, 1), "wrong");
    }

    void findsTheVeryKernel() {
        setProgram(R"(namespace outer { namespace {
                enum class Mode { Add, Multiply };
                template <typename T, Mode M, int N> __global__ void apply(T* x) { x[0] = M == Mode::Add ? x[1] + N : x[1] * N; }
            } }
            static __global__ void twin(int* x) { x[0] = 7; }
            static __global__ void twin(int64_t* x) { x[0] = 8; }
            template <typename T> __global__ void both(T* x) { x[0] = 9; }
            template <typename T> __global__ void both(T* x, T value) { x[0] = value; }
            int main() {
                auto* chosen = outer::apply<short, outer::Mode::Multiply, -5>;
                chosen<<<1, 1>>>(counting<short>(2));
                twin<<<1, 1>>>(counting<int64_t>(2));
                twin<<<1, 1>>>(counting<int>(2));
                both<<<1, 1>>>(counting<float>(2), 2.5f);
                both<<<1, 1>>>(counting<float>(2));
                cudaDeviceSynchronize();
            })");
        QCOMPARE(resultOf("x", {}, record(1, "apply").c_str()), "-5 1");
        QCOMPARE(resultOf("x", {}, record(2, "twin").c_str()), "8 1");
        QCOMPARE(resultOf("x", {}, record(4, "both").c_str()), "2.5 1");
    }

    void findsAKernelInTheHeaderOfAnotherSource() {
        setProgram("void fill(int*);\nint main() { fill(counting<int>(2)); cudaDeviceSynchronize(); }");
        box().write("lib/include/set.cuh", "template <int N> __global__ void set(int* x) { *x = N + OFFSET; }\n");
        box().write("src/fill.cu", "#include <set.cuh>\nvoid fill(int* x) { set<4><<<1, 1>>>(x); }\n");
        exec({"src/fill.cu", "-I", "lib/include", "-D", "OFFSET=3", "--record", "1", "-o", "out"});
        fs::remove_all(box().folder() / "lib");
        QVERIFY(openProject(box().folder() / "out/set.kpad").build.compiler == CompilerKind::Nvrtc);
        QCOMPARE(resultOf("x", {}, "out/set.kpad"), "7 1");
    }

    void valuesKeepEveryBit() {
        setProgram(R"(#include <cstring>
            enum Colour { Red, Green };
            struct Odd {
                float zero, missing[2];
                union { char letter; double whole; } either;
                int low : 3; unsigned high : 9;
                Colour colour; bool on; unsigned long long big;
            };
            __global__ void dump(Odd odd, double tiny, unsigned char* out) {
                memcpy(out, &odd, sizeof odd);
                memcpy(out + sizeof odd, &tiny, 8);
            }
            int main() {
                Odd odd;
                memset(&odd, 0xA5, sizeof odd);
                const unsigned payload = 0xFFC01234;
                odd.zero = -0.0f; memcpy(odd.missing, &payload, 4); odd.either.whole = 0.1;
                odd.low = -2; odd.high = 300; odd.colour = Green; odd.on = true; odd.big = ~0ULL;
                dump<<<1, 1>>>(odd, 5e-324, counting<unsigned char>(sizeof odd + 8));
                cudaDeviceSynchronize();
            })");
        const std::string project = record(1, "dump");
        for (const char* text : {"format = 2", "\"-0.0\"", "bits(0xffc01234)", "\"Green\"", "\"-2\"", "padding"})
            KP_CONTAINS(box().read(project), text);
        QCOMPARE(verdictOf(project), "right");
    }

    void pointersKeepTheirPlaces() {
        setProgram(R"(struct Span { int* begin; int* end; const char* label; };
            __device__ int table[4] = {10, 20, 30, 40};
            __constant__ int gain;
            __global__ void sum(Span span, int* out, const int* none, const int* oneBased, const int* entry) {
                int total = none == nullptr ? oneBased[1] + *entry : -1;
                for (int* each = span.begin; each != span.end; ++each) total += *each;
                *out = gain * total;
                table[0] = total;
            }
            __global__ void plain(Span span, int* out, const int* none, const int* oneBased, const int* entry) {
                table[0] = oneBased[1] + *entry + 4 + 5 + 6 + 7;
                *out = gain * table[0];
            }
            int main() {
                int* all = counting<int>(8);
                int* entries;
                const int two = 2;
                cudaGetSymbolAddress((void**)&entries, table);
                cudaMemcpyToSymbol(gain, &two, 4);
                sum<<<1, 1>>>({all + 4, all + 8, "host"}, all + 2, nullptr, upload<int>({100}) - 1, entries + 2);
                cudaDeviceSynchronize();
            })");
        const std::string project = record(1, "sum");
        QCOMPARE(resultOf("out", {}, project.c_str()), "0 1 304 3 4 5 6 7");
        QCOMPARE(resultOf("table", {}, project.c_str()), "152 20 30 40");
        QCOMPARE(verdictOf(project), "right");
        edit(project, "[launch.sum.expected]", "[launch.plain]\ngrid = 1\nblock = 1\n[launch.plain.expected]");
        QCOMPARE(verdictOf(project, 0, {"--reference", "plain"}), "right");
    }

    void pointersInDataFollowTheirBuffers() {
        setProgram(R"(typedef struct node { int key, value; struct node* next; float2* extra; } Node;
            __device__ float* chosen;
            __global__ void rows(float** row, float* out) { out[threadIdx.x] = row[threadIdx.x][1] + *chosen; row[2][0] = 5; }
            __global__ void reverse(Node** head, float* total) {
                Node* done = nullptr;
                for (Node* each = *head; each != nullptr;) {
                    Node* next = each->next;
                    *total += each->value + each->extra->y;
                    each->next = done;
                    done = each;
                    each = next;
                }
                *head = done;
            }
            __global__ void disguised(const uintptr_t* places, uintptr_t out) { *(int*)out = *(int*)places[0]; }
            int main() {
                float* a = counting<float>(4);
                float* b = upload<float>({7, 8});
                cudaMemcpyToSymbol(chosen, &b, sizeof b);
                rows<<<1, 2>>>(upload<float*>({a + 2, b, a}), counting<float>(2));

                float2* extra = upload<float2>({{0, 1}});
                Node* head = nullptr;
                for (int i = 0; i < 2000; ++i) head = upload<Node>({{i, i, head, extra}});
                reverse<<<1, 1>>>(upload<Node*>({head}), counting<float>(1));

                disguised<<<1, 1>>>(upload<uintptr_t>({uintptr_t(counting<int>(4) + 3)}), uintptr_t(counting<int>(1)));
                cudaDeviceSynchronize();
            })");
        const std::string rows = record(1, "rows");
        QCOMPARE(resultOf("out", {}, rows.c_str()), "10 15");
        QCOMPARE(verdictOf(rows), "right");

        const std::string list = record(2, "reverse");
        QCOMPARE(resultOf("total", {}, list.c_str()), "2001000");

        QCOMPARE(report("run", list.c_str(), {"--baseline", "reverse", "--reference", "reverse"}, 0)["verdict"]
                     .get<std::string>(),
                 "right");
        edit("launch2/k.cu", "each->next = done;", "");
        QCOMPARE(verdictOf(list, 1), "wrong");

        QCOMPARE(resultOf("out", {}, record(3, "disguised").c_str()), "3 0 0 0");
    }

    void aNumberThatLooksLikeAnAddressStaysAsItIs() {
        setProgram(R"(__global__ void copy(const unsigned long long* in, unsigned long long* out) { *out = *in / 4; }
            int main() {
                const auto address = (unsigned long long)counting<int>(4);
                printf("%llu", address / 4);
                copy<<<1, 1>>>(upload<unsigned long long>({address}), counting<unsigned long long>(1));
                cudaDeviceSynchronize();
            })");
        const std::string printed = tryToRecord(1, "out").output;
        QCOMPARE(resultOf("out", {}, "out/copy.kpad"), printed);
    }

    void texturesAndSurfacesKeepTheirSettings() {
        setProgram(
            R"(__global__ void look(cudaTextureObject_t pitched, cudaTextureObject_t layers, cudaSurfaceObject_t drawn, float* out) {
                out[0] = tex2D<float>(pitched, 1.5f, 0.75f);
                out[1] = tex2DLayered<uchar2>(layers, 1, 0, 1).y;
                surf2Dwrite(9.0f, drawn, 4, 1);
            }
            int main() {
                cudaResourceDesc resource{cudaResourceTypePitch2D};
                resource.res.pitch2D = {counting<float>(256), cudaCreateChannelDesc<float>(), 2, 2, 512};
                cudaTextureDesc reading{{cudaAddressModeWrap, cudaAddressModeClamp}, cudaFilterModeLinear};
                reading.normalizedCoords = 1;
                cudaTextureObject_t pitched, layers;
                cudaCreateTextureObject(&pitched, &resource, &reading, nullptr);

                cudaChannelFormatDesc format = cudaCreateChannelDesc<uchar2>();
                resource = {cudaResourceTypeArray};
                cudaMalloc3DArray(&resource.res.array.array, &format, {2, 1, 2}, cudaArrayLayered);
                unsigned char texels[] = {1, 2, 3, 4, 5, 6, 7, 8};
                cudaMemcpy3DParms copy{};
                copy.srcPtr = {texels, 4, 2, 1}; copy.dstArray = resource.res.array.array;
                copy.extent = {2, 1, 2}; copy.kind = cudaMemcpyHostToDevice;
                cudaMemcpy3D(&copy);
                reading = {};
                cudaCreateTextureObject(&layers, &resource, &reading, nullptr);

                format = cudaCreateChannelDesc<float>();
                cudaMallocArray(&resource.res.array.array, &format, 2, 2, cudaArraySurfaceLoadStore);
                const float ones[] = {1, 1, 1, 1};
                cudaMemcpy2DToArray(resource.res.array.array, 0, 0, ones, 8, 8, 2, cudaMemcpyHostToDevice);
                cudaSurfaceObject_t drawn;
                cudaCreateSurfaceObject(&drawn, &resource);
                look<<<1, 1>>>(pitched, layers, drawn, counting<float>(2));
                cudaDeviceSynchronize();
            })");
        const std::string project = record(1, "look");
        QCOMPARE(resultOf("out", {}, project.c_str()), "128.5 8");
        QCOMPARE(resultOf("drawn", {}, project.c_str()), "1.0 1.0 1.0 9.0");
        edit("launch1/k.cu", "9.0f", "8.0f");
        QCOMPARE(verdictOf(project, 1), "wrong");
    }

    void aClusterKeepsItsSize() {
        setProgram(R"(#include <cooperative_groups.h>
            __global__ void rank(int* out) { out[blockIdx.x] = cooperative_groups::this_cluster().block_rank(); }
            int main() {
                cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
                cluster.val.clusterDim = {2, 1, 1};
                const cudaLaunchConfig_t launch{dim3(4), dim3(1), 0, nullptr, &cluster, 1};
                cudaLaunchKernelEx(&launch, rank, counting<int>(4));
                cudaDeviceSynchronize();
            })");
        QCOMPARE(resultOf("out", {}, record(1, "rank").c_str()), "0 1 0 1");
    }

    void whatDependsOnOrderGetsNoFalseVerdict() {
        setProgram(
            R"(__global__ void add(const float* in, float* sum, int* count) { atomicAdd(sum, in[threadIdx.x]); atomicAdd(count, 1); }
            __global__ void queue(int* next, int* items) { items[atomicAdd(next, 1)] = threadIdx.x; }
            __global__ void racy(int* last) { *last = threadIdx.x + 1; }
            int main() {
                add<<<1, 3>>>(upload<float>({1e8f, 1, -1e8f}), counting<float>(1), counting<int>(1));
                queue<<<1, 64>>>(counting<int>(1), counting<int>(64));
                racy<<<1, 64>>>(counting<int>(1));
                cudaDeviceSynchronize();
            })");
        const std::string add = record(1, "add");
        KP_CONTAINS(m_messages, "no verdict for sum:");
        edit("launch1/k.cu", "atomicAdd(sum, in[threadIdx.x]);", "if (threadIdx.x == 0) *sum = in[0] + in[2] + in[1];");
        QCOMPARE(verdictOf(add), "unchecked");
        edit("launch1/k.cu", "atomicAdd(count, 1)", "atomicAdd(count, 2)");
        QCOMPARE(verdictOf(add, 1), "wrong");

        const std::string queue = record(2, "queue");
        edit("launch2/k.cu", "= threadIdx.x; }", "= 63 - threadIdx.x; }");
        QCOMPARE(verdictOf(queue), "unchecked");

        const std::string racy = record(3, "racy");
        edit("launch3/k.cu", "*last = threadIdx.x + 1;", "if (threadIdx.x == 40) *last = 41;");
        QCOMPARE(verdictOf(racy), "unchecked");
    }

    void aSumThatNoOrderExplainsIsWrong() {
        setProgram(R"(#include <cuda_fp16.h>
            __global__ void add(const float* in, float* sum, float* mean, __half* coarse) {
                __shared__ float part;
                if (threadIdx.x == 0) part = 0;
                __syncthreads();
                const float x = sinf(in[blockIdx.x * 64 + threadIdx.x]);
                atomicAdd(sum, x);
                atomicAdd(&part, x * x);
                if (threadIdx.x == 0) atomicAdd(coarse, __float2half(x + 2));
                __syncthreads();
                if (threadIdx.x == 0) mean[blockIdx.x] = part / 64;
            }
            int main() {
                add<<<8, 64>>>(counting<float>(512), counting<float>(1), counting<float>(8), counting<__half>(1));
                cudaDeviceSynchronize();
            })");
        const std::string project = record(1, "add");
        edit("launch1/k.cu", "in[blockIdx.x * 64 + threadIdx.x]", "in[blockIdx.x * 64 + threadIdx.x * 5 % 64]");
        QVERIFY(verdictOf(project) != "wrong");
        edit("launch1/k.cu", "const float x = sinf", "const float x = 2 * sinf");
        edit("launch1/k.cu", "x + 2", "x + 4");
        const json checks = run({}, 1, project.c_str())["checks"];
        QVERIFY2(std::ranges::count_if(checks, [](const json& check) { return check["ok"] == false; }) == 3,
                 checks.dump().c_str());
    }

    void theResultsOfAnEarlierLaunchPassNoKernel() {
        setProgram(R"(__global__ void twice(float* in, float* out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }
            int main() {
                float *in = counting<float>(4), *out = counting<float>(4);
                for (int round = 0; round < 2; ++round) twice<<<1, 4>>>(in, out);
                cudaDeviceSynchronize();
            })");
        const std::string project = record(2, "twice");
        QCOMPARE(verdictOf(project), "right");
        edit("launch2/k.cu", "{ out[threadIdx.x] =", "{ if (threadIdx.x < 3) out[threadIdx.x] =");
        QCOMPARE(verdictOf(project, 1), "wrong");
    }

    void aKernelThatOnlyPrintsIsNotCalledRight() {
        setProgram(R"(__global__ void show(int* x) { printf("%d", x[2]); }
            int main() { show<<<1, 1>>>(counting<int>(4)); cudaDeviceSynchronize(); })");
        const json result = run({}, 0, record(1, "show").c_str());
        QVERIFY2(result["output"] == "2" && result["verdict"] == "unchecked", result.dump().c_str());
    }

    void aFailedLaunchFailsAgainAndExpectsNothing() {
        setProgram(R"(__global__ void wild(int* x, long far) { x[far] = 1; }
            int main() { wild<<<1, 1>>>(counting<int>(4), 1L << 33); cudaDeviceSynchronize(); })");
        const std::string project = record(1, "wild");
        KP_CONTAINS(m_messages, "no expected results");
        QCOMPARE(verdictOf(project, 1), "failed");
        QCOMPARE(verdictOf(project, 0, {"--arg", "far=1"}), "unchecked");
    }

    void refusesWhatItCannotHold() {
        setProgram(R"(struct Shape { __device__ virtual int sides() { return 3; } };
            __device__ int twice(int x) { return 2 * x; }
            using Function = int (*)(int);
            __global__ void make(Shape* shape, Function* function, int** heap) { new (shape) Shape; *function = twice; *heap = new int(4); }
            __global__ void ask(Shape* shape, int* out) { *out = shape->sides(); }
            __global__ void call(Function* function, int* out) { *out = (*function)(4); }
            __global__ void fetch(int** heap, int* out) { *out = **heap; }
            __global__ void count(int* out) { static int calls; *out = ++calls; }
            int main() {
                auto* shape = (Shape*)counting<long>(1);
                auto* function = (Function*)counting<long>(1);
                auto* heap = (int**)counting<long>(1);
                int* out = counting<int>(1);
                make<<<1, 1>>>(shape, function, heap);
                ask<<<1, 1>>>(shape, out);
                call<<<1, 1>>>(function, out);
                fetch<<<1, 1>>>(heap, out);
                count<<<1, 1>>>(out);
                count<<<1, 1>>>(out);
                cudaDeviceSynchronize();
            })");
        for (const auto& [launch, reason] : {std::pair{2, "virtual functions"},
                                             {3, "address of a function"},
                                             {4, "memory that a kernel allocated"},
                                             {6, "does not do what it did"}}) {
            const ProcessOutcome outcome = tryToRecord(launch, "refused/deep");
            KP_CONTAINS(outcome.errors, isSimulated() ? reason : "cannot be recorded");
            QVERIFY(outcome.status != 0 && !fs::exists(box().folder() / "refused"));
        }
        QCOMPARE(verdictOf(record(1, "make")), "unchecked");
    }

    void overwritesNothingAndSavesWhole() {
        setProgram(R"(__global__ void step(int** x) { ++**x; }
            int main() { step<<<1, 1>>>(upload<int*>({counting<int>(2) + 1})); cudaDeviceSynchronize(); })");
        const std::string source = box().read("k.cu");
        box().write("step.kpad", "mine");
        QCOMPARE(tryToRecord(1, ".").status, 0);
        QCOMPARE(tryToRecord(1, ".").status, 0);
        QVERIFY(box().read("step.kpad") == "mine" && box().read("k.cu") == source);
        QCOMPARE(verdictOf("step-3.kpad"), "right");

        Project project = openProject(box().folder() / "step-2.kpad");
        setField(project, {.name = "step"}, {SetupField::Grid}, "2 - 1");
        fs::create_directory(box().folder() / "elsewhere");
        saveProject(project, box().folder() / "elsewhere/saved.kpad");
        QCOMPARE(verdictOf("elsewhere/saved.kpad"), "right");
    }
};

KP_TEST(RecordTest)

#include "record_test.moc"
