#include "core/base/text.h"
#include "tests/bench/window/measuring.h"
#include "tests/core/data/data_folder.h"
#include "tests/support/test_registry.h"
#include "ui/playground/buffers/buffer_page.h"

#include <QComboBox>

namespace kp::bench {

namespace {

void measureLoad(std::string_view name, const std::function<std::string()>& write) {
    const ElementType element = ElementType::packed(Scalar::F32);
    std::vector<double> loads;
    std::vector<double> reads;
    for (int round = 0; round < 5; ++round) {
        const std::string file = write();
        Stopwatch watch;
        const Bytes loaded = test::contentsOf(test::specOf(element, '@' + file));
        loads.push_back(watch.milliseconds());
        watch = {};
        const OpenFile plain(file);
        Bytes read(plain.bytes());
        plain.read(0, read);
        reads.push_back(watch.milliseconds());
        fs::remove(file);
    }
    const double load = summarize(loads).median;
    const double read = summarize(reads).median;
    report(name, fmt::format("{:.0f} ms to load, {:.0f} ms to read: {:.2f} times", load, read, load / read));
}

/// Until the page's pixels are no longer those of an empty one.
void measureView(OpenWindow& window, int view) {
    QComboBox* chooser = nullptr;
    for (QComboBox* each : window->findChildren<QComboBox*>())
        chooser = each->accessibleName() == "View" ? each : chooser;
    if (chooser == nullptr)
        throw systemFailure("The window has no choice of views.");
    const Stopwatch watch;
    chooser->setCurrentIndex(view);
    Q_EMIT chooser->activated(view);
    for (ui::BufferPage* page : window->findChildren<ui::BufferPage*>()) {
        if (!page->isVisible())
            continue;
        const auto colors = [&] {
            const QImage image = page->grab().toImage();
            QSet<QRgb> seen;
            for (int x = 0; x < image.width(); ++x)
                seen << image.pixel(x, image.height() / 2 + 3) << image.pixel(x, image.height() * 3 / 4);
            return seen;
        };
        const QSet<QRgb> empty = colors();
        while (empty.contains(colors()) && watch.milliseconds() < 20'000)
            idle(5);
    }
    report("  " + chooser->currentText().toStdString(), fmt::format("{:.0f} ms", watch.milliseconds()));
    idle(5000);
}

} // namespace

void measureLoading() {
    test::DataFolder folder;
    const auto npyOf = [&](Scalar scalar) {
        return readFile(folder.save(test::specOf(ElementType::packed(scalar), "rand(8192, 8192)"), ".npy"), 1U << 30U);
    };
    const std::string floats = npyOf(Scalar::F32);
    const auto edited = [&](std::string_view from, std::string_view to) {
        return folder.write(".npy", std::string(floats).replace(floats.find(from), from.size(), to));
    };
    measureLoad("float32", [&] { return folder.write(".npy", floats); });
    measureLoad("float32, big-endian", [&] { return edited("<f4", ">f4"); });
    measureLoad("float32, Fortran order", [&] { return edited("False", "True "); });
    const std::string doubles = npyOf(Scalar::F64);
    measureLoad("float64 into float32", [&] { return folder.write(".npy", doubles); });
}

void measureLargeBuffer() {
    const test::IsolatedHome home;
    const test::Sandbox box;
    box.write("k.cu", "__global__ void touch(float* x) { x[0] = 2; }\n");
    OpenWindow window(box.write(
        "k.kpad",
        "format = 1\nsource = 'k.cu'\n[launch.touch]\ngrid = '1'\nblock = '1'\narguments.x = 'rand(16384, 16384)'\n"));
    window->session().run();
    window.waitUntilIdle();
    window.choose("&Buffers");
    idle(5000);
    report("A buffer of 1 GiB, from choosing a view to its values", window->session().lastRun().value().device.name);
    const StallMeter meter;
    for (const int view : {1, 3, 2})
        measureView(window, view);
    report("  longest stall", fmt::format("{:.0f} ms", meter.longestMilliseconds()));
    report("  the window's peak memory", fmt::format("{:.0f} MB", residentMegabytes()));
}

} // namespace kp::bench
