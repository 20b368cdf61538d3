module.exports = require('tiktoken').get_encoding('o200k_base');
