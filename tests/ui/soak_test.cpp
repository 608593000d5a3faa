#include "core/device/statistics.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"
#include "tests/ui/window_driver.h"

#include <QRegularExpression>
#include <QThreadPool>

#include <malloc.h>

#include <random>

using namespace kp;
using namespace kp::test;

namespace {

struct Usage {
    std::size_t descriptors = 0;
    std::size_t threads = 0;
    std::size_t processes = 0;
    double kibibytes = 0; ///< Resident, and not of a file.
};

double fieldOf(const fs::path& process, const QString& name) {
    QFile status(QString::fromStdString(process / "status"));
    const QString text = status.open(QIODevice::ReadOnly) ? status.readAll() : "";
    return QRegularExpression(name + R"(:\s*(\d+))").match(text).captured(1).toDouble();
}

Usage usageOf(const fs::path& process) {
    // The recovery file's lock is taken once, some seconds after the first edit.
    const auto counts = [](const fs::path& link) {
        std::error_code gone;
        return fs::read_symlink(link, gone).extension() != ".lock";
    };
    return {static_cast<std::size_t>(std::ranges::count_if(listFolder(process / "fd"), counts)),
            listFolder(process / "task").size(), 1, fieldOf(process, "RssAnon")};
}

/// Qt paints on a pool of up to a thread a core, each with a descriptor. Those are ended first.
Usage usageOfWindow() {
    QThreadPool::globalInstance()->waitForDone();
    return usageOf("/proc/self");
}

/// Tells a leak from pages that the allocator keeps.
double heapKibibytes() {
    const auto heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd) / 1024;
}

std::string openFiles() {
    std::vector<std::string> targets;
    for (const fs::directory_entry& link : listFolder("/proc/self/fd")) {
        std::error_code gone;
        targets.emplace_back(fs::read_symlink(link, gone));
    }
    return join(targets, " ");
}

/// Zombies count too.
Usage usageOfWorkers() {
    Usage all;
    for (const fs::directory_entry& process : listFolder("/proc")) {
        if (fieldOf(process, "PPid") == static_cast<double>(QCoreApplication::applicationPid())) {
            const Usage own = usageOf(process);
            all = {all.descriptors + own.descriptors, all.threads + own.threads, all.processes + 1,
                   all.kibibytes + own.kibibytes};
        }
    }
    return all;
}

} // namespace

/// KERNELPAD_SOAK_ROUNDS makes the warm-up longer, and reports the memory every 100 rounds of it.
class SoakTest : public QObject {
    Q_OBJECT

    enum class Round { Run, Check, Fault, CompileError, Stop };

    /// In KiB a round. The window keeps each edit to undo, which takes about 2. Until its caches have filled, over the
    /// first hundred rounds, it takes about 16.
    static constexpr double mostWindowGrowth = 32;
    static constexpr double mostWorkerGrowth = 64; ///< Resident pages come and go by up to 30.

    static void play(WindowDriver& user, Round round, int number) {
        const std::array bodies{"y[threadIdx.x] = N;", "y[threadIdx.x] = N;", "y[N + (1LL << 40)] = 1;", "y[0] = N +;",
                                "for (long long end = clock64() + 4000000000; clock64() < end;) y[1] = N;"};
        user.editor().replaceContents(fmt::format("__global__ void f(int* y) {{ constexpr int N = {}; {} }}\n", number,
                                                  bodies.at(static_cast<std::size_t>(round))));
        user.keysWithoutWaiting(round == Round::Check ? "F6" : "F5");
        if (round == Round::Stop) {
            QTRY_VERIFY_WITH_TIMEOUT(user.session().activity() != ui::Activity::Compiling, patienceMilliseconds);
            QTest::qWait(number % 20);
            user.keysWithoutWaiting("Shift+F5");
        }
        user.waitUntilIdle();
        if (round == Round::Run)
            QCOMPARE(firstValue(user), number);
        if (round == Round::Fault)
            QVERIFY(!user.session().findings().empty());
    }

private Q_SLOTS:
    void editsRunsFaultsAndStopsLeaveNothingBehind() {
        prepareWidgets();
        const int rounds = std::max(10, qEnvironmentVariableIntValue("KERNELPAD_SOAK_ROUNDS"));
        const Sandbox box;
        box.write("k.cu", "__global__ void f(int* y) {}\n");
        WindowDriver user(box);
        user.open(box.write(
            "k.kpad",
            "format = 1\nsource = 'k.cu'\n[launch.f]\ngrid = 1\nblock = 32\narguments = { y = 'zeros(4096)' }\n"));
        int number = 0;
        const auto playAll = [&](const std::vector<Round>& kinds) {
            for (const Round round : kinds)
                play(user, round, ++number);
            user.waitUntilSettled();
            QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        };
        const std::vector everyKind{Round::Stop, Round::Fault, Round::CompileError, Round::Check, Round::Run};
        const auto settle = [&] {
            playAll(everyKind);
            const auto used = std::pair(usageOfWindow(), usageOfWorkers());
            qInfo("After %d rounds: %.0f KiB, %.0f KiB of heap in use, %zu descriptors, %zu threads; "
                  "%zu workers with %.0f KiB, %zu descriptors",
                  number, used.first.kibibytes, heapKibibytes(), used.first.descriptors, used.first.threads,
                  used.second.processes, used.second.kibibytes, used.second.descriptors);
            return used;
        };
        // A leak shows in every pass. A cache that fills or a vector that doubles shows in few, so the median is taken.
        const auto growthOf = [&](const std::function<double()>& kibibytes, const std::vector<Round>& kinds) {
            std::vector<double> growth;
            for (double last = kibibytes(); growth.size() < 7 && !QTest::currentTestFailed();) {
                playAll(kinds);
                const double now = kibibytes();
                growth.push_back((now - std::exchange(last, now)) / static_cast<double>(kinds.size()));
            }
            qInfo("KiB a round: %s", fmt::format("{:.1f}", fmt::join(growth, ", ")).c_str());
            return growth.empty() ? 0 : summarize(growth).median;
        };
        const auto before = settle();
        std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): seeded so as to repeat.
        for (int round = 1; round <= rounds && !QTest::currentTestFailed(); ++round) {
            play(user, random() % 2 == 0 ? Round::Run : static_cast<Round>(random() % 5), ++number);
            if (round % 100 == 0 && round < rounds)
                settle();
        }
        // A sanitizer has a heap of its own, which keeps what is freed, and it looks for leaks itself.
        if (std::string_view(KERNELPAD_SANITIZER_FLAGS).empty()) {
            QCOMPARE_LE(growthOf(heapKibibytes, everyKind), mostWindowGrowth);
            // Without a stop or a fault, which would replace the worker and hide its leak.
            QCOMPARE_LE(
                growthOf([] { return usageOfWorkers().kibibytes; }, {Round::CompileError, Round::Check, Round::Run}),
                mostWorkerGrowth);
        }
        settle();
        QTRY_VERIFY2(usageOfWindow().descriptors <= before.first.descriptors, openFiles().c_str());
        QTRY_VERIFY(usageOfWindow().threads <= before.first.threads);
        QTRY_VERIFY(usageOfWorkers().processes <= before.second.processes);
    }
};

KP_TEST(SoakTest)
#include "soak_test.moc"
