#pragma once

#include "server/views/view_context.h"

namespace heatline::page {

/// Returns an HTML page that needs no other file. Of the sources it holds only the workspace's sampled
/// functions or, without `withSource`, only the numbers of their lines.
std::string pageOf(const ViewContext& view, bool withSource);

/// Whether heatline wrote the file as a page.
bool isPage(const std::filesystem::path& path);

}  // namespace heatline::page
