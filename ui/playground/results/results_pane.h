#pragma once

#include "ui/kit/problem.h"
#include "ui/kit/widgets/tab_pane.h"
#include "ui/model/session/debug_session.h"

namespace kp::ui {

class BuffersPanel;
class ComparePanel;
class FindingsPanel;
class GuessBanner;
class HistoryPanel;
class Label;
class LogPanel;
class Machine;
class OutputPanel;
class PredictionPanel;
class ProfilePanel;
class Session;
class SettingsStore;
class TimingPanel;
class TunePanel;
class Workspace;

/// The tabs under the editor. It turns to the one that reports a failure, and back once that is mended,
/// but never for live work.
class ResultsPane : public TabPane {
    Q_OBJECT

public:
    ResultsPane(Workspace& workspace, Session& session, Machine& machine, SettingsStore& settings);

    enum class Room { Usual, Tall, TallAndWide };

    ProfilePanel& profile() const { return *m_profile; }
    const GuessBanner* guesses() const { return m_guesses; }
    /// What the page in view needs.
    Room roomWanted() const;
    void playOrPause();
    void tune();

Q_SIGNALS:
    void placeChosen(const kp::ui::SourcePlace& place);
    void roomChanged();

    void symptomChosen(const kp::ui::Symptom& symptom);

private:
    void connectPages();
    void addOutdatedTag();
    void showCompile();
    void showRun();
    void showOrigin();
    void showOutput();
    void showFindings();
    void interruptWith(QWidget* page);
    void returnFrom(const QWidget* page);

    Session& m_session;
    PredictionPanel* m_prediction;
    TimingPanel* m_timing;
    BuffersPanel* m_buffers;
    LogPanel* m_log;
    OutputPanel* m_output;
    ComparePanel* m_compare;
    FindingsPanel* m_findings;
    ProfilePanel* m_profile;
    HistoryPanel* m_history;
    TunePanel* m_tune;
    GuessBanner* m_guesses;
    Label* m_origin;
    QWidget* m_interruptedPage = nullptr;
    bool m_hasShownPrinting = false;
};

} // namespace kp::ui
