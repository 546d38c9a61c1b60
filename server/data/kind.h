/* What travels between passes. A frame holds arrays and geometry, and images are made from them. */
#pragma once

enum data_kind { DATA_IMAGE, DATA_ARRAY, DATA_GEOMETRY };
