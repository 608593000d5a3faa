#pragma once

#include "core/device/profile.h"
#include "ui/kit/source_lines.h"

#include <QWidget>

namespace kp::ui {

class AccessPanel;
class Placeholder;
class ProfileTable;
class Session;

/// The session's profile: its lines, beside a picture of the selected one's access.
class ProfilePanel : public QWidget {
    Q_OBJECT

public:
    explicit ProfilePanel(Session& session);

    bool hasProfile() const;
    const SourcePlace& selectedLine() const { return m_selectedLine; }
    void select(const SourcePlace& place);
    void shrinkPicture();

Q_SIGNALS:
    /// Not for the line that a new profile starts with.
    void lineSelected(const kp::ui::SourcePlace& place);
    /// The user wants to go on in the editor.
    void placeChosen(const kp::ui::SourcePlace& place);
    void enlargedChanged(bool isEnlarged);

private:
    void showProfile();
    void showScope();
    void showLine(const LineProfile& line, const QString& source);

    Session& m_session;
    ProfileTable* m_table;
    AccessPanel* m_access;
    Placeholder* m_placeholder;
    SourcePlace m_selectedLine;
    bool m_isStarting = false;
};

} // namespace kp::ui
