#pragma once

#include "ui/playground/profile/profile_view.h"

namespace kp::ui {

class Session;

/// The profile of the session's kernel.
class ProfilePanel : public ProfileView {
    Q_OBJECT

public:
    explicit ProfilePanel(Session& session);

private:
    void showRun();
    void showScope();

    Session& m_session;
};

} // namespace kp::ui
