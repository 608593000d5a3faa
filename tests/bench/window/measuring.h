#pragma once

#include "core/base/units.h"
#include "core/base/user_folders.h"
#include "core/device/statistics.h"
#include "ui/model/workspace/settings.h"
#include "ui/shell/main_window.h"

#include <QApplication>
#include <QWindow>

#include <cstdio>
#include <fstream>

namespace kp::bench {

/// QTest::qWait() sleeps 10 ms at a time, which would count as a stall.
inline void idle(int milliseconds) {
    QEventLoop loop;
    QTimer::singleShot(milliseconds, &loop, &QEventLoop::quit);
    loop.exec();
}

/// The window as `kernelpad` makes it, drawn once.
class OpenWindow {
public:
    explicit OpenWindow(const std::optional<fs::path>& file) : m_settings(configFolder() / "settings.json") {
        ui::applyTheme(m_settings.values().theme);
        m_window.emplace(Environment::detect(), m_settings, stateFolder() / "recovery");
        if (file)
            m_window->open(*file);
        m_window->setWindowState(Qt::WindowNoState);
        m_window->resize(1366, 768);
        m_window->show();
        while (!m_window->windowHandle()->isExposed())
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        QApplication::processEvents();
    }

    ui::MainWindow* operator->() { return &*m_window; }

    void choose(const QString& menuItem) {
        for (QAction* action : m_window->findChildren<QAction*>()) {
            if (action->text() == menuItem)
                action->trigger();
        }
    }

    void waitUntilIdle() {
        while (m_window->session().activity() != ui::Activity::Idle)
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        idle(100);
    }

private:
    ui::SettingsStore m_settings;
    std::optional<ui::MainWindow> m_window;
};

/// The longest gap between the ticks of a 1 ms timer, while it lives.
class StallMeter {
public:
    StallMeter() {
        m_timer.setTimerType(Qt::PreciseTimer);
        m_timer.callOnTimeout(
            [this] { m_longest = std::max(m_longest, std::exchange(m_sinceTick, {}).milliseconds()); });
        m_timer.start(1);
    }

    double longestMilliseconds() const { return m_longest; }

private:
    QTimer m_timer;
    Stopwatch m_sinceTick;
    double m_longest = 0;
};

inline void report(std::string_view name, const std::string& value) {
    fmt::print("{:<58} {}\n", name, value);
    std::fflush(stdout);
}

inline std::string describe(std::span<const double> milliseconds) {
    const Statistics spread = summarize(milliseconds);
    return fmt::format("{:.1f} ms (median of {}; {:.1f} to {:.1f})", spread.median, milliseconds.size(), spread.minimum,
                       spread.maximum);
}

inline double residentMegabytes() {
    std::ifstream status("/proc/self/status");
    double kibibytes = 0;
    for (std::string word; status >> word;) {
        if (word == "VmHWM:")
            status >> kibibytes;
    }
    return kibibytes * 1024 / 1e6;
}

/// The Cache mode on the caches in `folder`. With `purges`, it ends by removing them.
void measureCache(const fs::path& folder, bool purges);
/// The PTX pane with a listing of 200,000 lines.
void measureAssembly();
/// A build after an edit of a kernel's body, beside plain NVRTC and nvcc.
void measureLiveBuilds();
/// Setting host code aside, at growing sizes.
void measureScan();
/// Typing in a file of 20,000 lines.
void measureTyping();
/// Loading .npy files of 64 Mi values, beside reading their bytes.
void measureLoading();
/// The views of a buffer of 1 GiB.
void measureLargeBuffer();

} // namespace kp::bench
