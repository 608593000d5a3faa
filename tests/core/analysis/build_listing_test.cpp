#include "core/analysis/listing/build_listing.h"
#include "core/analysis/listing/source_links.h"
#include "core/machine/build_flow.h"
#include "tests/support/checks.h"
#include "tests/support/sample_binaries.h"
#include "tests/support/test_registry.h"

namespace kp::test {
namespace {

constexpr std::string_view source = R"(#include "my é.cuh"
static __device__ __noinline__ float slow(float x) { return x * x + 7; }
__global__ void first(float* y) {
    float a = wave(y[threadIdx.x]);
    float b = __shfl_down_sync(~0u, a, 1);
    y[1] = slow(b);
}
__global__ void second(int* p) { *p = __popc(*p); }
)";

/// Builds one file, again and again.
class Bench {
public:
    explicit Bench(const BuildOptions& options = {}, int capability = 90) : m_target{.capability = capability} {
        header = m_box.write("a b/my é.cuh", "__device__ inline float wave(float x) {\n    return x * 1234;\n}\n");
        m_project = Project::forSource(m_box.write("a b/über.cu", source));
        m_project.build = options;
    }

    std::shared_ptr<const Build> build(std::string_view text) {
        m_box.write(m_project.sourcePath, text);
        const BuildResult result = m_flow.build({.project = m_project}, m_target);
        if (!result.build)
            throw badInput("{}", result.log);
        return result.build;
    }

    Environment environment() const { return m_box.environment(); }

    fs::path header;

private:
    Sandbox m_box;
    Project m_project;
    Target m_target;
    BuildFlow m_flow{m_box.environment()};
};

std::string symbolOf(const Build& build, std::string_view name) {
    const auto found = std::find_if(build.kernels.begin(), build.kernels.end(),
                                    [&](const Kernel& kernel) { return kernel.name == name; });
    return found != build.kernels.end() ? found->symbol : "absent";
}

/// That of the first instruction with this text, in any case.
std::uint32_t frameOf(const Listing& listing, std::string_view part) {
    for (const ListingLine& line : listing.lines) {
        if (line.kind == LineKind::Instruction && contains(toLower(line.text), part))
            return line.frame;
    }
    return 0;
}

void addVariants() {
    QTest::addColumn<bool>("isSass");
    QTest::addColumn<bool>("isDebug");
    QTest::addColumn<bool>("usesNvcc");
    QTest::addColumn<int>("capability");
    for (const bool isSass : {false, true}) {
        const char* name = isSass ? "SASS" : "PTX";
        QTest::addRow("%s", name) << isSass << false << false << 90;
        QTest::addRow("%s, -G", name) << isSass << true << false << 90;
        QTest::addRow("%s, nvcc", name) << isSass << false << true << 90;
    }
    QTest::addRow("SASS, sm_75") << true << false << false << 75;
    QTest::addRow("SASS, sm_120, -G") << true << true << false << 120;
}

} // namespace

class BuildListingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void listsLinksAndCompares_data() { addVariants(); }

    void listsLinksAndCompares() {
        QFETCH(bool, isSass);
        QFETCH(bool, isDebug);
        QFETCH(bool, usesNvcc);
        QFETCH(int, capability);
        if (isSass)
            KP_SKIP_WITHOUT_NVDISASM();
        if (usesNvcc && !findToolkit().hasNvcc())
            QSKIP("This test needs nvcc.");
        Bench bench({.isDebug = isDebug, .compiler = usesNvcc ? CompilerKind::Nvcc : CompilerKind::Nvrtc}, capability);
        BuildLister lister(bench.environment(), isSass ? AssemblyLanguage::Sass : AssemblyLanguage::Ptx);
        const std::shared_ptr<const Build> build = bench.build(source);
        const std::shared_ptr<const Listing> listing = lister.list({build, nullptr, symbolOf(*build, "first")}).listing;
        const std::string text = toLower(listing->text());
        QVERIFY2(!contains(text, "popc") && !contains(text, ".loc ") && !contains(text, ".debug"), text.c_str());
        KP_CONTAINS(toLower(lister.list({build}).listing->text()), "popc");

        const SourceLinks links(listing, *build);
        const std::vector<int> lines = links.linesIn(build->sourcePath);
        QCOMPARE(lines[frameOf(*listing, isSass ? ", 7" : "0f40e00000")], 2);
        const std::uint32_t product = frameOf(*listing, isSass ? ", 1234" : "0f449a4000");
        QCOMPARE(links.usersLine(product).file, bench.header);
        QCOMPARE(links.usersLine(product).line, 2);
        if (!isDebug) { // A debug build inlines nothing.
            QCOMPARE(lines[product], 4);
            QVERIFY(links.framesAt({build->sourcePath, 4})[product]);
            QCOMPARE(links.usersLine(frameOf(*listing, "shfl.")).line, 5);
        }

        const auto changeTo = [&](const std::string& edited, std::string_view kernel) {
            const std::shared_ptr<const Build> next = bench.build(edited);
            return lister.list({next, build, symbolOf(*next, kernel)}).diff.summary();
        };
        QCOMPARE(changeTo("__global__ void more(int* p) { if (*p) *p = 2; }\n\n" + std::string(source), "first"),
                 "No change");
        QCOMPARE(changeTo(replaceAll(source, "+ 7", "+ 9"), "first"), "1 instruction changed");
    }

    void followsARenamedKernelAndMarksANewOne() {
        Bench bench;
        BuildLister lister(bench.environment(), AssemblyLanguage::Ptx);
        const std::shared_ptr<const Build> before = bench.build(source);
        const std::shared_ptr<const Build> renamed = bench.build(replaceAll(source, "second", "other"));
        QCOMPARE(lister.list({renamed, before, symbolOf(*renamed, "other")}).diff.summary(), "Same instructions");
        const std::shared_ptr<const Build> wider = bench.build(replaceAll(source, "* p)", "* p, int unused)"));
        QCOMPARE(lister.list({wider, before, symbolOf(*wider, "second")}).diff.summary(), "Same instructions");
        const std::shared_ptr<const Build> longer = bench.build(std::string(source) + "__global__ void third() {}");
        QCOMPARE(lister.list({longer, before, symbolOf(*longer, "third")}).diff.summary(), "+1 instruction");
    }

    void stopsWhenAsked() {
        Bench bench;
        std::stop_source stop;
        stop.request_stop();
        const std::shared_ptr<const Build> build = bench.build(source);
        KP_REFUSES(BuildLister({}, AssemblyLanguage::Ptx).list({build, build}, stop.get_token()), "Stopped");
    }
};

KP_TEST(BuildListingTest)

} // namespace kp::test

#include "build_listing_test.moc"
