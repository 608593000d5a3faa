#include "tests/bench/window/measuring.h"
#include "ui/playground/assembly/listing_page.h"
#include "ui/playground/assembly/listing_view.h"

namespace kp::bench {
namespace {

constexpr int sourceLines = 50'000;

/// Four instructions for each source line. Each version adds one near the top, which renumbers all registers, and
/// changes a constant on every hundredth line.
std::shared_ptr<const Build> longBuild(int version) {
    std::string ptx = ".entry k() {\n";
    for (int extra = 0; extra < version; ++extra)
        ptx += "bar.sync 0;\n";
    for (int line = 1; line <= sourceLines; ++line) {
        const int first = 3 * line + version;
        ptx += fmt::format(".loc 1 {0} 1\nld.global.u32 %r{1}, [%rd1+{0}];\nadd.s32 %r{2}, %r{1}, {4};\n"
                           "xor.b32 %r{3}, %r{2}, %r{1};\nst.global.u32 [%rd2+{0}], %r{3};\n",
                           line, first, first + 1, first + 2, line % 100 == 0 ? version : 1);
    }
    ptx += "}\n.file 1 \"/k.cu\"\n";
    return std::make_shared<const Build>(Build{.id = std::to_string(version), .sourcePath = "/k.cu", .ptx = ptx});
}

} // namespace

void measureAssembly() {
    ui::ListingPage page(AssemblyLanguage::Ptx, {});
    page.resize(420, 410);
    page.show();
    QEventLoop loop;
    QObject::connect(&page.view(), &ui::ListingView::loaded, &loop, [&] {
        page.view().tintBy("/k.cu");
        page.link({"/k.cu", sourceLines / 2});
        page.view().revealLinked();
        loop.quit();
    });
    std::vector<double> waits;
    std::vector<double> stalls;
    std::vector<double> plainStalls;
    std::shared_ptr<const Build> former;
    for (int version = 0; version < 7; ++version) {
        const std::shared_ptr<const Build> build = longBuild(version);
        const StallMeter meter;
        const Stopwatch watch;
        page.display({build, std::exchange(former, build), "k"});
        loop.exec();
        waits.push_back(watch.milliseconds());
        idle(50);
        stalls.push_back(meter.longestMilliseconds());
    }

    ui::CodeView plain("Plain", ui::CodeView::Syntax::Assembly);
    plain.resize(page.size());
    plain.show();
    const QString text = page.view().text();
    for (int round = 0; round < 3; ++round) {
        const StallMeter meter;
        plain.setText(text);
        plain.setFirstVisibleLine(page.view().firstVisibleLine());
        idle(50);
        plainStalls.push_back(meter.longestMilliseconds());
    }
    report("200,000 lines of PTX: read, compared and shown", describe(waits));
    report("  longest stall meanwhile", describe(stalls));
    report("  longest stall of QScintilla's setText(), for comparison", describe(plainStalls));
}

} // namespace kp::bench
