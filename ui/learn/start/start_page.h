#pragma once

#include <QWidget>

#include <filesystem>

class QBoxLayout;

namespace kp::ui {

class Machine;
class SettingsStore;
struct Example;

/// The Start mode: ways to begin, and what this machine has.
class StartPage : public QWidget {
    Q_OBJECT

public:
    StartPage(const SettingsStore& settings, const Machine& machine);

Q_SIGNALS:
    void newRequested();
    void openRequested();
    void courseRequested();
    void fileChosen(const std::filesystem::path& file);
    void exampleChosen(const kp::ui::Example& example);

private:
    QLayout* makeCards(bool areDemos);
    QWidget* makeWelcome();
    QWidget* makeSidebar();
    void showRecentFiles();
    void showChecks();

    const SettingsStore& m_settings;
    const Machine& m_machine;
    QBoxLayout* m_recentFiles;
    QBoxLayout* m_checks;
};

} // namespace kp::ui
