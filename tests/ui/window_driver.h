#pragma once

#include "tests/support/checks.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"
#include "ui/kit/code/source_editor.h"
#include "ui/model/workspace/settings.h"
#include "ui/shell/main_window.h"

#include <stdexcept>

class QComboBox;

namespace kp::test {

inline constexpr int patienceMilliseconds = 60'000;

inline constexpr unsigned visibleMarkers = ~(1U << ui::SourceEditor::jumpMarker);

inline constexpr std::string_view saxpySource = R"(__global__ void saxpy(int n, float a, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = a * x[i] + y[i];
}
)";

inline constexpr std::string_view programSource = R"(#include <iostream>
template <int N> __global__ void fill(int* out) { out[threadIdx.x] = N; }
int main() {
    int* out;
    cudaMalloc(&out, 64 * sizeof(int));
    fill<7><<<1, 64>>>(out);
}
)";

/// The descendant with this accessible name, which is how a screen reader's user would find it.
template <typename Widget = QWidget>
Widget& named(const QWidget& root, const QString& name) {
    for (QWidget* each : root.findChildren<QWidget*>()) {
        if (auto* found = dynamic_cast<Widget*>(each); found != nullptr && each->accessibleName() == name)
            return *found;
    }
    throw std::runtime_error("There is no widget named " + name.toStdString());
}

/// Applies a theme, and keeps the offscreen platform's notes on what it cannot do out of the test log.
void prepareWidgets(ui::ThemeChoice theme = ui::ThemeChoice::Light);

/// Selects all in the field, and types over it.
void typeOver(QWidget& field, const QString& text);
/// Clicks the visible button with this text or accessible name.
void press(const QWidget& root, const QString& text);
/// The texts of the visible labels, one on a line.
std::string visibleText(const QWidget& root);
std::string cellText(const QWidget& root, const QString& view, int row, int column);

/// In QScintilla 2.14, annotation() gives memory that it has not filled.
QString annotationOf(const ui::SourceEditor& editor, int line);

/// Picks an item as a user would.
void choose(QComboBox& chooser, const QString& text);
/// Clicks in the middle of a view's cell.
void clickCell(const QWidget& root, const QString& view, int row, int column = 0);

/// The sandbox's, with workers that find the fake driver and its two GPUs. Nothing where that is not built.
std::optional<Environment> withFakeGpus(const Sandbox& sandbox);

/// Answers the next dialogs in turn: a message box by its button's text, a file dialog by a path.
void answerDialogs(QStringList answers);

/// The real window, with its settings, cache and recovery files in a sandbox, used as a user would.
class WindowDriver {
public:
    explicit WindowDriver(const Sandbox& sandbox);
    WindowDriver(const Sandbox& sandbox, Environment environment);

    ui::MainWindow& window() { return *m_window; }
    ui::Workspace& workspace() { return m_window->workspace(); }
    ui::Session& session() { return m_window->session(); }
    ui::ProgramSession& program() { return m_window->program(); }
    ui::SettingsStore& settings() { return m_settings; }
    ui::SourceEditor& editor() { return *workspace().source().editor(); }

    template <typename Widget = QWidget>
    Widget& widget(const QString& name) {
        return named<Widget>(*m_window, name);
    }

    /// These wait until the window is idle again.
    void open(const fs::path& file);
    /// Through a project, as saved before there were whole programs, so that Run means its kernel.
    void openKernelOf(const fs::path& source);
    void keys(const QString& sequence);
    void waitUntilIdle();

    /// Also waits until live mode has answered every edit, a program is built, and a time is predicted.
    void waitUntilSettled();

    void keysWithoutWaiting(const QString& sequence);
    /// Replaces the first `from` in the source, as an edit.
    void edit(std::string_view from, std::string_view to);
    /// Picks the entry of a menu.
    void pick(const QString& entry);
    void fill(const QString& field, const QString& text);
    std::string banner(const QString& name);
    /// What a label with this accessible name says, with its unit.
    std::string reading(const QString& name);
    std::string textOf(const QString& view);
    std::string currentResultTab();

private:
    ui::SettingsStore m_settings;
    std::unique_ptr<ui::MainWindow> m_window;
};

/// Of the last run's first buffer, which holds ints.
int firstValue(WindowDriver& user);

} // namespace kp::test

#define KP_EVENTUALLY(condition) QTRY_VERIFY_WITH_TIMEOUT(condition, kp::test::patienceMilliseconds)
