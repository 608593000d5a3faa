#pragma once

#include <QWidget>

namespace kp::ui {

class Session;

/// A small "Outdated" for a pane's strip of tabs. It takes no room while what the pane shows is current.
class OutdatedTag : public QWidget {
    Q_OBJECT

public:
    enum class Subject {
        Nothing, ///< Always current, as the log is.
        Build,   ///< Outdated while the text does not compile.
        Run,     ///< Then too, and after a live run that failed.
    };

    /// One that only setReason() changes.
    OutdatedTag();
    explicit OutdatedTag(const Session& session, Subject subject = Subject::Build);

    /// For a pane whose tabs show different things.
    void setSubject(Subject subject);
    /// An empty one hides it.
    void setReason(const QString& reason);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString reason() const;
    void refresh();

    const Session* m_session = nullptr;
    Subject m_subject = Subject::Nothing;
};

} // namespace kp::ui
