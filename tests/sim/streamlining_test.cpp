#undef slots // Qt Test makes it a macro, and it is a name in the simulator.

#include "core/sim/simulator.h"
#include "tests/support/checks.h"
#include "tests/support/run_rig.h"
#include "tests/support/test_registry.h"

#include <random>

namespace kp::test {
namespace {

/// Writes a kernel that ends, and is otherwise careless: it races, overruns its arrays, reads registers that it has
/// not set, and jumps into loops. Each instruction is on a line of its own.
class CarelessKernel {
public:
    explicit CarelessKernel(unsigned seed) : m_random(seed) {
        for (const char* special : {"%tid.x", "%tid.y", "%ctaid.x", "%ntid.x", "%laneid"})
            add("mov.u32 {}, {}", newValue(), special);
        add("ld.param.u32 {}, [n]", newValue());
        add("mad.lo.u32 %thread, %r1, %r3, %r0");
        add("ld.param.u64 %in, [in]");
        add("ld.param.u64 %out, [out]");
        add("mov.u32 %tile, tile");
        for (unsigned label = 0; label < labels; ++label) {
            for (unsigned count = below(12); count > 0; --count)
                addAnything();
            m_body += fmt::format("L{}:\n", label);
            m_labelsPlaced = label + 1;
        }
        for (unsigned count = 0; count < 4; ++count)
            add("xor.b32 %sum, %sum, {}", value());
        add("mad.wide.u32 %last, %thread, 4, %out");
        add("red.global.add.u32 [%last], %sum");
    }

    std::string ptx() const {
        return R"(.version 8.0
            .target sm_90
            .address_size 64
            .file 1 "careless.cu"
            .entry k(.param .u32 n, .param .u64 in, .param .u64 out) {
            .reg .b32 %r<999>, %thread, %tile, %rounds, %sum;
            .reg .b64 %w<999>, %in, %out, %last;
            .reg .pred %p<999>;
            .shared .align 16 .b8 tile[2048];
            )" +
               m_body + "ret;\n}\n";
    }

private:
    static constexpr unsigned labels = 6;

    unsigned below(unsigned end) { return m_random() % end; }
    std::string oneOf(std::initializer_list<const char*> choices) { return choices.begin()[below(choices.size())]; }
    std::string newValue() { return fmt::format("%r{}", m_values++); }
    std::string newWide() { return fmt::format("%w{}", m_wides++); }
    std::string value() { return fmt::format("%r{}", below(2) == 0 ? below(m_values) : m_values - 1 - below(3)); }
    std::string result() { return below(5) == 0 ? value() : newValue(); }

    template <typename... Arguments>
    void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        m_body +=
            fmt::format(".loc 1 {} 0\n{};\n", ++m_line, fmt::format(format, std::forward<Arguments>(arguments)...));
    }

    std::string condition() {
        const std::string predicate = fmt::format("%p{}", m_predicates++);
        const std::string left = below(2) == 0 ? value() : "%thread";
        const std::string relation = oneOf({"lt", "gt", "ne"});
        add("setp.{}.u32 {}, {}, {}", relation, predicate, left, below(50));
        return predicate;
    }
    std::string guard() { return below(6) == 0 ? '@' + condition() + ' ' : ""; }

    void addAnything() {
        const unsigned kind = below(16);
        if (kind < 6)
            return addAccess();
        if (kind < 8)
            return addJump();
        if (kind == 8)
            return add("bar.sync 0");
        const std::array parts{guard(), value(), value(), result()};
        if (kind == 9) {
            const std::string mode = oneOf({"up", "down", "bfly", "idx"});
            return add("shfl.sync.{}.b32 {}, {}, {}, {}, -1", mode, parts[3], parts[1], parts[2],
                       mode == "up" ? 0 : 31);
        }
        add("{}{} {}, {}, {}", parts[0], oneOf({"add.u32", "sub.u32", "mul.lo.u32", "xor.b32", "min.u32", "add.f32"}),
            parts[3], parts[1], parts[2]);
    }

    void addJump() {
        const unsigned label = below(labels);
        std::string predicate = condition();
        if (label < m_labelsPlaced) {
            add("add.u32 %rounds, %rounds, 1");
            add("setp.lt.and.u32 {0}, %rounds, 4, {0}", predicate);
        }
        add("@{} bra L{}", predicate, label);
    }

    /// Consecutive, the same for all or for a row, in rows that lie apart, or scattered.
    std::string index() {
        const std::string index = newValue();
        switch (below(6)) {
        case 0:
            add("and.b32 {}, {}, 127", index, value());
            break;
        case 1:
            add("shr.u32 {}, %thread, {}", index, 2 + below(6));
            break;
        case 2:
            add("mad.lo.u32 {}, %r1, {}, %r0", index, below(100));
            break;
        default:
            add("mad.lo.u32 {}, %r2, {}, %thread", index, below(2) == 0 ? 3 : below(200));
        }
        return index;
    }

    void addAccess() {
        static constexpr auto forms = std::to_array<std::tuple<const char*, int, int>>({{"u8", 1, 1},
                                                                                        {"s8", 1, 1},
                                                                                        {"u16", 2, 1},
                                                                                        {"u32", 4, 1},
                                                                                        {"f32", 4, 1},
                                                                                        {"u64", 8, 1},
                                                                                        {"v2.u32", 8, 2},
                                                                                        {"v4.u32", 16, 4}});
        const auto [type, bytes, count] = forms.at(below(forms.size()));
        const bool isStore = below(3) == 0;
        const std::string space = oneOf({".shared", ".global", ""});
        const std::string place = index();
        const std::string address = space == ".shared" ? fmt::format("%r{}", 998 - m_sharedAddresses++) : newWide();
        const int stride = below(20) == 0 ? 2 : bytes;
        if (space == ".shared")
            add("mad.lo.u32 {}, {}, {}, %tile", address, place, stride);
        else
            add("mad.wide.s32 {}, {}, {}, {}", address, place, stride, isStore || below(2) == 0 ? "%out" : "%in");
        const std::string start = fmt::format("[{}+{}]", address, (static_cast<int>(below(6)) - 1) * bytes);
        const std::string predicate = guard();
        const bool isWide = bytes / count == 8;
        const std::string wide = newWide();
        if (isWide && isStore)
            add("mul.wide.u32 {}, {}, 0x87654321", wide, value());
        std::vector<std::string> values(count, wide);
        if (!isWide)
            std::ranges::generate(values, [&] { return isStore ? value() : result(); });
        if (isStore)
            return add("{}st{}.{} {}, {{{}}}", predicate, space, type, start, fmt::join(values, ", "));
        add("{}ld{}.{} {{{}}}, {}", predicate, space, type, fmt::join(values, ", "), start);
        if (isWide)
            add("mov.b64 {{%r{}, %r{}}}, {}", m_values, m_values + 1, wide);
        m_values += isWide ? 2 : 0;
    }

    std::mt19937 m_random;
    std::string m_body;
    unsigned m_line = 0;
    unsigned m_labelsPlaced = 0;
    unsigned m_values = 0;
    unsigned m_wides = 0;
    unsigned m_predicates = 0;
    unsigned m_sharedAddresses = 0;
};

/// All that a launch leaves, as text. One that is watched takes the general path everywhere.
std::string traceOfCarelessKernel(unsigned seed, bool isWatched) {
    constexpr std::size_t bufferBytes = 2000;
    const Dim3 block = std::to_array<Dim3>({{64}, {16, 4}, {8, 7}, {33, 2}}).at(seed % 4);
    const bool usesHostMemory = seed % 3 == 0;
    Simulator device(seed % 17 == 0 ? sim::VectorLevel::Portable : sim::bestVectorLevel());
    if (isWatched)
        device.watchWith(nullptr, true);
    KernelLaunch launch{.symbol = "k", .grid = {5}, .block = block, .parameters = {Bytes{7, 0, 0, 0}}};
    std::array<Bytes, 2> buffers{Bytes(bufferBytes), Bytes(bufferBytes)};
    DeviceAddress address = 0x10000;
    for (Bytes& buffer : buffers) {
        std::ranges::generate(buffer, std::minstd_rand(seed + 1));
        if (usesHostMemory)
            device.attach("host", address += 2048, buffer);
        else
            device.write(address = device.allocate({"buffer", bufferBytes}).value(), buffer);
        storeRaw(launch.parameters.emplace_back(sizeof address).data(), address);
    }
    const SimulationOptions options{.checks = seed % 2 == seed / 4 % 2, .profiles = seed % 5 == 0, .threads = 1};
    const RunResult result = device.launch(device.load({.ptx = CarelessKernel(seed).ptx()}), launch, {options}, {});

    std::string trace = fmt::format("{} steps, {:02x}\n", result.simulation->stepsRun,
                                    fmt::join(device.memory().bytesAt(address, bufferBytes), ""));
    for (const Finding& finding : result.findings)
        trace +=
            fmt::format("{} on {}, {} times: {}\n", nameOf(finding.kind), finding.line, finding.count, finding.message);
    for (const DeviceRange& range : result.simulation->hostWrites)
        trace += fmt::format("wrote {} bytes at {}\n", range.bytes, range.address);
    for (const LineProfile& line : result.simulation->profile.value_or(Profile()).lines)
        trace += fmt::format("{}: {} {}\n", line.line, line.counts.instructions, line.counts.activeLanes);
    return trace + (result.isCompleted ? "completed" : "");
}

} // namespace

class StreamliningTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void changesNoResultOrFinding() {
        const unsigned kernels = std::max(400, qEnvironmentVariableIntValue("KERNELPAD_FUZZ_ROUNDS"));
        std::map<std::string, unsigned> seen{
            {"completed", 0}, {"race on", 0}, {"out-of-bounds on", 0}, {"misaligned on", 0}};
        for (unsigned seed = 0; seed < kernels; ++seed) {
            const std::string general = traceOfCarelessKernel(seed, true);
            const std::string streamlined = traceOfCarelessKernel(seed, false);
            QVERIFY2(streamlined == general && !contains(general, "unsupported"),
                     fmt::format("Seed {}:\n{}\n{}", seed, streamlined.substr(4000), general.substr(4000)).c_str());
            for (auto& [word, count] : seen)
                count += contains(general, word) ? 1 : 0;
        }
        for (const auto& [word, count] : seen)
            QVERIFY2(count > kernels / 20, word.c_str());
    }

    /// Reads are not recorded of memory that no write can reach, so each way to an address must be followed.
    void raceIsFoundHoweverTheAddressIsMade_data() {
        QTest::addColumn<QString>("target");
        QTest::newRow("chosen") << "(threadIdx.x < 99 ? x : y)";
        QTest::newRow("from memory") << "(*(int* volatile*)y = x, *(int* volatile*)y)";
        QTest::newRow("from a call") << "same(x)";
        QTest::newRow("shuffled") << "(int*)__shfl_sync(1, (long long)x, 0)";
        QTest::newRow("from halves")
            << "(int*)((unsigned long long)__shfl_sync(1, unsigned((long long)x >> 32), 0) << 32 "
               "| __shfl_sync(1, unsigned((long long)x), 0))";
    }

    void raceIsFoundHoweverTheAddressIsMade() {
        QFETCH(const QString, target);
        RunRig rig("cpu");
        rig.simulation = {.checks = true, .threads = 1};
        const RunResult result = rig.launch(
            fmt::format("__device__ __noinline__ int* same(int* p) {{ return p + threadIdx.y; }}\n"
                        "__global__ void k(int* x, int* y) {{ if (blockIdx.x == 0) y[9] = x[3]; else ({})[3] = 1; }}",
                        target.toStdString()),
            {.grid = "2", .block = "1", .arguments = {{"x", "zeros(16)"}, {"y", "zeros(16)"}}});
        KP_CONTAINS(outcomeOf(result), "read x[3]");
    }
};

KP_TEST(StreamliningTest)

} // namespace kp::test

#include "streamlining_test.moc"
