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

struct Holdings {
    std::size_t descriptors = 0;
    std::size_t threads = 0;
    std::size_t processes = 0;
    double megabytes = 0;
};

double fieldOf(const fs::path& process, const QString& name) {
    QFile status(QString::fromStdString(process / "status"));
    const QString text = status.open(QIODevice::ReadOnly) ? status.readAll() : "";
    return QRegularExpression(name + R"(:\s*(\d+))").match(text).captured(1).toDouble();
}

Holdings holdingsOf(const fs::path& process) {
    // The recovery file's lock is taken once, some seconds after the first edit.
    const auto counts = [](const fs::path& link) {
        std::error_code gone;
        return fs::read_symlink(link, gone).extension() != ".lock";
    };
    return {static_cast<std::size_t>(std::ranges::count_if(listFolder(process / "fd"), counts)),
            listFolder(process / "task").size(), 1, fieldOf(process, "VmRSS") / 1024};
}

/// Qt paints on a pool of up to a thread a core, each with a descriptor. Those are ended first.
Holdings holdingsOfWindow() {
    QThreadPool::globalInstance()->waitForDone();
    return holdingsOf("/proc/self");
}

/// Tells a leak from pages that the allocator keeps.
double heapMegabytes() {
    const auto heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd) / (1U << 20U);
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
Holdings holdingsOfWorkers() {
    Holdings all;
    for (const fs::directory_entry& process : listFolder("/proc")) {
        if (fieldOf(process, "PPid") == static_cast<double>(QCoreApplication::applicationPid())) {
            const Holdings own = holdingsOf(process);
            all = {all.descriptors + own.descriptors, all.threads + own.threads, all.processes + 1,
                   all.megabytes + own.megabytes};
        }
    }
    return all;
}

} // namespace

/// KERNELPAD_SOAK_ROUNDS makes it longer. Memory is reported every 100 rounds, and not judged.
class SoakTest : public QObject {
    Q_OBJECT

    enum class Round { Run, Check, Fault, CompileError, Stop };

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
        const int rounds = std::max(20, qEnvironmentVariableIntValue("KERNELPAD_SOAK_ROUNDS"));
        const Sandbox box;
        box.write("k.cu", "__global__ void f(int* y) {}\n");
        WindowDriver user(box);
        user.open(box.write(
            "k.kpad",
            "format = 1\nsource = 'k.cu'\n[launch.f]\ngrid = 1\nblock = 32\narguments = { y = 'zeros(4096)' }\n"));
        int number = 0;
        const auto settle = [&] {
            for (const Round round : {Round::Stop, Round::Fault, Round::CompileError, Round::Check, Round::Run})
                play(user, round, ++number);
            user.waitUntilSettled();
            QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
            const auto held = std::pair(holdingsOfWindow(), holdingsOfWorkers());
            qInfo("After %d rounds: %.1f MB, %.2f MB of heap in use, %zu descriptors, %zu threads; "
                  "%zu workers with %.0f MB, %zu descriptors",
                  number, held.first.megabytes, heapMegabytes(), held.first.descriptors, held.first.threads,
                  held.second.processes, held.second.megabytes, held.second.descriptors);
            return held;
        };
        const auto before = settle();
        std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): seeded so as to repeat.
        for (int round = 1; round <= rounds && !QTest::currentTestFailed(); ++round) {
            play(user, random() % 2 == 0 ? Round::Run : static_cast<Round>(random() % 5), ++number);
            if (round % 100 == 0 && round < rounds)
                settle();
        }
        settle();
        QTRY_VERIFY2(holdingsOfWindow().descriptors <= before.first.descriptors, openFiles().c_str());
        QTRY_VERIFY(holdingsOfWindow().threads <= before.first.threads);
        QTRY_VERIFY(holdingsOfWorkers().processes <= before.second.processes);
    }
};

KP_TEST(SoakTest)
#include "soak_test.moc"
