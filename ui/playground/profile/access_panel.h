#pragma once

#include "ui/playground/profile/access_picture.h"

#include <QWidget>

#include <filesystem>

class QTabBar;
class QToolButton;

namespace kp::ui {

class AccessView;
class Label;
class Placeholder;

/// The picture of one of a line's accesses, with a switch between them and ways to take it elsewhere.
class AccessPanel : public QWidget {
    Q_OBJECT

public:
    AccessPanel();

    /// Shows the first. `folder` is where Save suggests putting it.
    void showAccesses(std::vector<AccessScene> scenes, const std::filesystem::path& folder);
    void setEnlarged(bool isEnlarged);

Q_SIGNALS:
    /// The panel cannot make the room itself.
    void enlargedChanged(bool isEnlarged);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void showChosen();
    void copy();
    void save();
    void say(const QString& text, Tone tone);

    std::vector<AccessScene> m_scenes;
    std::filesystem::path m_folder;
    QTabBar* m_switch;
    Label* m_status;
    QToolButton* m_enlarge;
    AccessView* m_view;
    Placeholder* m_placeholder;
    bool m_isEnlarged = false;
};

} // namespace kp::ui
