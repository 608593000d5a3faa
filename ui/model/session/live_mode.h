#pragma once

#include "ui/model/session/session.h"
#include "ui/model/workspace/settings.h"

#include <QTimer>

namespace kp::ui {

/// Compiles after each edit, and runs too where that is chosen. It works beside the user's own requests, gives way to
/// them, and hands the session only finished outcomes, so that nothing in view changes until there is a new result.
class LiveMode : public QObject {
    Q_OBJECT

public:
    LiveMode(Workspace& workspace, Machine& machine, Session& session);

    LiveChoice choice() const { return m_choice; }
    void setChoice(LiveChoice choice);
    /// Answers an edit with a quiet compile, even while live mode is off.
    void compileSoon();
    /// Makes an edit that a slider asks for, and runs as soon as the run in hand has ended, even while live mode is
    /// off.
    void slide(const std::function<void()>& edit);
    /// After a save: has the cache keep the build, which as a draft was in memory alone.
    void storeBuild();
    /// Drops the work in hand and what was due. The next edit starts again.
    void stop();

    /// Whether every edit has been answered.
    bool isSettled() const;
    /// The work in hand once it has proved slow, and until then Idle, so that a display of it does not flicker.
    Activity slowActivity() const { return m_isSlow ? m_activity : Activity::Idle; }
    /// Why the last edit was not compiled or not run, where no form says so; otherwise empty.
    const QString& obstacle() const { return m_obstacle; }

    /// One that has been typed since the user's last request, and so is not to be used unasked.
    std::optional<std::string> unconfirmedOption() const;

Q_SIGNALS:
    void stateChanged();

private:
    struct Outcome {
        BuildResult result;
        BuildInput input;
    };

    void noteCodeEdit();
    void noteLaunchEdit();
    void noteProjectChange();
    void noteRequest(std::optional<Purpose> purpose);
    void reset();

    void proceed();
    void compile();
    void finishCompile(Outcome outcome);
    void showMistakes();
    void launch();
    void finishLaunch(ShownRun run);
    bool wouldRepeatLastRun(const ShownRun& run) const;
    void cancelLaunch();
    void cancelWork();
    void setActivity(Activity activity);
    void setObstacle(const QString& obstacle);

    Workspace& m_workspace;
    Machine& m_machine;
    Session& m_session;
    LiveChoice m_choice = LiveChoice::Off;
    Project m_project; ///< As it was at the last change, to tell what the next one touches.
    std::vector<std::string> m_confirmedOptions;
    std::optional<Purpose> m_askedPurpose; ///< Of the user's latest request.
    bool m_isCompileDue = false;
    bool m_isRunDue = false;
    bool m_isStoreDue = false;
    bool m_isSliding = false;
    std::optional<Outcome> m_heldMistakes; ///< A failed compile that waits for a longer pause.
    Activity m_activity = Activity::Idle;
    bool m_isSlow = false;
    QString m_obstacle;
    QTimer m_pause;
    QTimer m_longPause;
    QTimer m_patience;
    LatestRequest m_request;
};

} // namespace kp::ui
