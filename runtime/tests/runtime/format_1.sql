PRAGMA journal_mode = WAL;
PRAGMA application_id = 0x41477273;
PRAGMA user_version = 1;

INSERT INTO runs VALUES
    (1, '01900000-0000-7000-8000-000000000000', 'chat', 'ann', 'A title', 'all', 'old', 'paused', NULL, 1, 1000, 2000);

INSERT INTO log VALUES
    (1, 1, 'started', NULL,     NULL, NULL, NULL, 1000, 0, NULL,   '{"scope":"all","graph":"old"}', '[]'),
    (1, 2, 'effect',  'before', 0,    NULL, NULL, 1100, 5, 'call', '"before"', '"BEFORE"'),
    (1, 3, 'step',    'before', 0,    NULL, NULL, 1100, 9, NULL,   NULL, '"BEFORE"'),
    (1, 4, 'step',    'each',   0,    1,    3,    1200, 1, NULL,   NULL, '"y"'),
    (1, 5, 'step',    'each',   0,    0,    3,    1200, 2, NULL,   NULL, '"x"'),
    (1, 6, 'join',    NULL,     NULL, NULL, NULL, 1300, 0, NULL,   NULL, '[5,4]'),
    (1, 7, 'paused',  'ask',    0,    NULL, 6,    2000, 0, NULL,   NULL, '"BEFORE x y"');
