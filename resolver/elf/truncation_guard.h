#pragma once

namespace heatline {

/// Binaries are memory-mapped, and reading a mapped file that has been truncated raises SIGBUS. After this
/// call such a read gives zeros instead, so readers must check ElfImage::isIntact() before using a result.
void surviveTruncatedMappings();

}  // namespace heatline
