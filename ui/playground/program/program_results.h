#pragma once

#include "ui/kit/problem.h"
#include "ui/kit/widgets/tab_pane.h"
#include "ui/model/session/debug_session.h"

#include <QTimer>

namespace kp::ui {

struct Actions;
class Machine;
class OutdatedTag;
class Placeholder;
class ProblemList;
class ProfileView;
class ProgramSession;
class ProgramStrip;
class TranscriptView;
class Workspace;

/// The tabs under the editor while Run means the whole program. A run that the user asked for lands on the tab with
/// the most to say.
class ProgramResults : public TabPane {
    Q_OBJECT

public:
    ProgramResults(const Workspace& workspace, ProgramSession& program, const Machine& machine, const Actions& actions);

    ProfileView& profile() const { return *m_profile; }
    bool showsProfile() const;
    void focusOutput();
    void focusProblems();

Q_SIGNALS:
    void placeChosen(const kp::ui::SourcePlace& place);
    void lineSelected(const kp::ui::SourcePlace& place);
    void roomChanged();

    void symptomChosen(const kp::ui::Symptom& symptom);
    void launchChosen(std::size_t step);

private:
    void followProgram(const Workspace& workspace);
    void startAfresh();
    void showEnding();
    void showProblems();
    void showProfile();
    void showFiles();
    void offerKeyboard();

    ProgramSession& m_program;
    const Actions& m_actions;
    QString m_nvccProblem;
    TranscriptView* m_transcript;
    Placeholder* m_output;
    ProblemList* m_problemList;
    Placeholder* m_problems;
    ProfileView* m_profile;
    QWidget* m_files;
    ProgramStrip* m_strip;
    OutdatedTag* m_outdated;
    QTimer m_quiet;
    bool m_mayTakeKeyboard = false;
};

/// The latest build's diagnostics, after the findings of `lastRun()` where `withFindings` is set.
std::vector<Problem> problemsOf(const ProgramSession& program, bool withFindings);

} // namespace kp::ui
